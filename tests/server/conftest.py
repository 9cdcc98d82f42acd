"""An editor made of pytest-lsp's client, in front of the real server."""

import asyncio
import sys
from contextlib import contextmanager, suppress

import psutil
import pytest
from lsprotocol import converters, types
from pygls.protocol import default_converter
from pytest_lsp.client import DEFAULT_CLIENT_FEATURES, LanguageClient, register_lsp_features

PATIENCE_SECONDS = 60
CODE_ACTION_LITERALS = {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}


class Editor:
    def __init__(self, root):
        self.root = root
        self.published = []
        self.registrations = []
        self.versions = {}
        self.client = LanguageClient(converter_factory=default_converter)
        features = {
            types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS: lambda params: self.published.append(params),
            types.CLIENT_REGISTER_CAPABILITY: lambda params: self.registrations.extend(params.registrations),
        }
        register_lsp_features(self.client, DEFAULT_CLIENT_FEATURES | features)

    async def start(self, capabilities=None, options=None, folders=None):
        await self.client.start_io(sys.executable, "-m", "kernel_lsp", "server")
        self.process = psutil.Process(self.client._server.pid)
        capabilities = dict(capabilities or {})
        capabilities["textDocument"] = {"codeAction": CODE_ACTION_LITERALS} | capabilities.get("textDocument", {})
        params = types.InitializeParams(
            capabilities=converters.get_converter().structure(capabilities, types.ClientCapabilities),
            workspace_folders=[types.WorkspaceFolder(path.as_uri(), path.name) for path in folders or [self.root]],
            initialization_options=options,
        )
        self.capabilities = (await self.client.initialize_session(params)).capabilities

    def uri(self, name):
        return name if ":" in name else (self.root / name).as_uri()

    def document(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def open(self, name, text=None, language="cpp"):
        """Without `text`, opens the file that is there."""
        if text is None:
            text = (self.root / name).read_bytes().decode("utf-8-sig")
        elif ":" not in name:
            (self.root / name).write_bytes(text.encode())
        self.versions[name] = 1
        item = types.TextDocumentItem(self.uri(name), language, 1, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def change(self, name, text, where=None):
        self.versions[name] += 1
        whole = types.TextDocumentContentChangeWholeDocument(text)
        change = types.TextDocumentContentChangePartial(range=where, text=text) if where else whole
        document = types.VersionedTextDocumentIdentifier(uri=self.uri(name), version=self.versions[name])
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def save(self, name, text):
        (self.root / name).write_bytes(text.encode())
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self.document(name)))

    def close(self, name):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.document(name)))

    @staticmethod
    def range(line, start, end):
        return types.Range(types.Position(line, start), types.Position(line, end))

    @staticmethod
    async def until(condition):
        async with asyncio.timeout(PATIENCE_SECONDS):
            while not (result := condition()):
                await asyncio.sleep(0.01)
        return result

    async def shows(self, name, *codes):
        """Waits until the present text has just these diagnostics, and returns them."""

        def latest():
            last = next((params for params in reversed(self.published) if params.uri == self.uri(name)), None)
            current = last and last.version == self.versions[name]
            return last if current and tuple(found.code for found in last.diagnostics) == codes else None

        try:
            return (await self.until(latest)).diagnostics
        except TimeoutError:
            pytest.fail(f"{name} never showed {codes}: {self.published[-3:]}")

    async def hover(self, name, line, character):
        params = types.HoverParams(self.document(name), types.Position(line, character))
        return await self.client.text_document_hover_async(params)

    async def actions(self, name, where, only=None):
        params = types.CodeActionParams(self.document(name), where, types.CodeActionContext([], only=only))
        return await self.client.text_document_code_action_async(params)

    async def catch_up(self):
        """Returns when the server has read all that was sent."""
        await self.hover("never-opened.cpp", 0, 0)

    @contextmanager
    def stalled(self):
        """Stops the workers, so that a compile lasts for as long as the test likes."""
        workers = self.process.children()
        for worker in workers:
            worker.suspend()
        try:
            yield workers
        finally:
            for worker in workers:
                with suppress(psutil.NoSuchProcess):
                    worker.resume()


@pytest.fixture
async def editor(tmp_path):
    """Not yet started. Every test also checks that the server ends cleanly and leaves no process."""
    root = tmp_path / "my prøject"
    root.mkdir()
    editor = Editor(root)
    yield editor
    await _end(editor)


@pytest.fixture
async def second_editor(editor):
    second = Editor(editor.root)
    yield second
    await _end(second)


async def _end(editor):
    family = editor.process.children(recursive=True)
    async with asyncio.timeout(PATIENCE_SECONDS):
        await editor.client.shutdown_session()
        await editor.client.stop()
    assert editor.client._server.returncode == 0
    await editor.until(lambda: not any(map(_is_alive, family)))


def _is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
