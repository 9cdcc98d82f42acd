"""A small LSP client that notes when each message arrives. It works on one document at a time."""

import json
import queue
import subprocess
import threading
import time

import psutil


class Client:
    def __init__(self, command, folder):
        self.started = time.perf_counter()
        self.process = subprocess.Popen(command, cwd=folder, stdin=-1, stdout=-1, stderr=subprocess.DEVNULL)
        self.inbox, self.count = queue.SimpleQueue(), 0
        threading.Thread(target=self._listen, daemon=True).start()
        self.is_compiling, self.unchecked = False, ""
        capabilities = {"experimental": {"kernel-lsp": {"status": True}}}
        self.request("initialize", {"rootUri": folder.as_uri(), "capabilities": capabilities, "processId": None})
        self.send("initialized", {})

    def _listen(self):
        while header := self.process.stdout.readline():
            while self.process.stdout.readline().strip():
                pass
            self.inbox.put((json.loads(self.process.stdout.read(int(header.split()[1]))), time.perf_counter()))
        self.inbox.put((None, 0))

    def send(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def until(self, wanted):
        while True:
            message, when = self.inbox.get(timeout=180)
            assert message, "the server has ended"
            if message.get("method") == "kernel-lsp/status":
                self.is_compiling = message["params"]["state"] == "compiling"
                self.unchecked = message["params"]["message"]
            if wanted(message):
                return when

    def request(self, method, params):
        self.count += 1
        self.send(method, params, id=self.count)
        return self.until(lambda message: message.get("id") == self.count and "method" not in message)

    def open(self, path):
        item = {"uri": path.as_uri(), "languageId": "", "version": 0, "text": path.read_text()}
        self.send("textDocument/didOpen", {"textDocument": item})
        return self.final_diagnostics(path, 0)

    def change(self, path, version, text):
        document = {"uri": path.as_uri(), "version": version}
        self.send("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})

    def diagnostics(self, path, version, is_there=lambda _: True):
        def wanted(message):
            params = message.get("params") or {}
            return (params.get("uri"), params.get("version")) == (path.as_uri(), version) and is_there(
                params["diagnostics"]
            )

        return self.until(wanted)

    def final_diagnostics(self, path, version):
        """kernel-lsp may publish early ones first. Its status leaves `compiling` only after the final ones."""
        published = self.diagnostics(path, version)
        return self.until(lambda _: not self.is_compiling) if self.is_compiling else published

    def megabytes(self):
        """Proportional set size, which counts a shared page once."""
        first = psutil.Process(self.process.pid)
        return sum(each.memory_full_info().pss for each in (first, *first.children(recursive=True))) / 1e6

    def close(self):
        self.request("shutdown", None)
        self.send("exit", None)
        self.process.wait()
