"""Makes compiles fast, with precompiled preambles, compiles that start early, and a standby clang for the next edit."""

import os
import tempfile
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple

from kernel_lsp.compilation.files import Files
from kernel_lsp.compilation.includes import IncludeWalker
from kernel_lsp.compilation.preamble_store import PreambleStore, Precompiled
from kernel_lsp.frontends.clang.arguments import Invocation
from kernel_lsp.frontends.clang.driver import Job, Outcome, compile_to_ir
from kernel_lsp.frontends.clang.preamble import READ_FIRST, after_preamble, split_preamble
from kernel_lsp.model.text import SourceText
from kernel_lsp.project import bundled

_MOST_PREAMBLES = 8
_MOST_REMEMBERED = 4096
_STANDBY_SECONDS = 60


class Request(NamedTuple):
    path: str
    invocation: Invocation
    texts: Mapping[str, bytes]


class _Key(NamedTuple):
    """Identifies a preamble. Its folder counts, since quoted includes start there."""

    arguments: tuple[str, ...]
    folder: str
    directives: bytes

    @property
    def header(self) -> str:
        return os.path.join(self.folder, ".kernel-lsp-preamble.h")


class _Plan(NamedTuple):
    """All that a job is started with."""

    path: str
    arguments: tuple[str, ...]
    others: tuple[tuple[str, bytes], ...]

    def start(self) -> Job:
        return Job(self.path, self.arguments, dict(self.others))


class Compiler:
    """Runs clang, and precompiles a preamble the second time that it is seen.

    In a batch, and within one analysis, that happens at once. In an editor it happens between edits.
    """

    def __init__(self) -> None:
        self.store: PreambleStore | None = None
        self._seen: set[_Key] = set()
        self._seen_in_this_analysis: dict[_Key, _Plan] = {}
        self._precompiled: dict[_Key, Precompiled] = {}
        self._begun: dict[tuple[_Plan, bytes], Job] = {}
        self._standby: dict[_Plan, Job] = {}
        self._requests: dict[tuple[str, ...], Request] = {}
        self._last_path = ""
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._lock, self._building = threading.RLock(), threading.Lock()
        self._expiry: threading.Timer | None = None

    def begin(self, request: Request, *, may_wait: bool) -> None:
        """Starts what `compile` will be asked for, so that it runs beside other work."""
        plan, text, _ = self._plan(request, may_wait=may_wait)
        if (plan, text) not in self._begun:
            self._begun[plan, text] = self._job(plan).feed(text)

    def compile(self, request: Request, cancelled: Callable[[], bool], *, may_wait: bool) -> Outcome:
        plan, text, precompiled = _plain(request), request.texts[request.path], None
        if (plan, text) not in self._begun:
            plan, text, precompiled = self._plan(request, cancelled, may_wait=may_wait)
        key = _key_of(request)[0]
        self._seen_in_this_analysis[key] = _plain(request)
        self._requests.setdefault(request.invocation.driver, request)
        outcome = (self._begun.pop((plan, text), None) or self._job(plan).feed(text)).outcome(cancelled)
        if precompiled is None:
            return outcome
        # A message must name the file's own lines, and a crash must not be the preamble's doing.
        if any(not error.places or key.header in (place.path for place in error.places) for error in outcome.errors):
            return compile_to_ir(request.path, request.invocation.driver, request.texts, cancelled)
        return outcome._replace(includes=tuple(dict.fromkeys((*precompiled.includes, *outcome.includes))))

    def finish(self, *, expects_edit: bool) -> None:
        """Ends an analysis."""
        while self._begun:
            self._begun.popitem()[1].close()
        requests, self._requests = list(self._requests.values()), {}
        if len(self._seen) > _MOST_REMEMBERED:
            self._seen.clear()
        self._seen.update(self._seen_in_this_analysis)
        self._seen_in_this_analysis = {}
        if requests and expects_edit and requests[0].path == self._last_path:
            threading.Thread(target=self._prepare, args=(requests,), daemon=True).start()
        self._last_path = requests[0].path if requests else self._last_path

    def _job(self, plan: _Plan) -> Job:
        with self._lock:
            job = self._standby.pop(plan, None)
        if job and not job.is_waiting:
            job.close()
            return plan.start()
        return job or plan.start()

    def _plan(
        self, request: Request, cancelled: Callable[[], bool] = lambda: False, *, may_wait: bool
    ) -> tuple[_Plan, bytes, Precompiled | None]:
        key, rest = _key_of(request)
        with self._lock:
            precompiled = self._precompiled.get(key)
        if not (key.directives or any(flag in key.arguments for flag in READ_FIRST)):
            precompiled = None
        elif not (precompiled and precompiled.holds_for(request.texts)):
            # Not while the headers themselves change from one compile to the next, as they do in a reduction.
            is_repeated = self._seen_in_this_analysis.get(key) == _plain(request) and not self._building.locked()
            is_due = is_repeated or (may_wait and key in self._seen)
            precompiled = self._load(key, request) or (self._precompile(key, request, cancelled) if is_due else None)
        # A header that includes the file itself must find all of it.
        if precompiled is None or precompiled.path is None or request.path in precompiled.includes:
            return _plain(request), request.texts[request.path], None
        use = ("-Xclang", "-include-pch", "-Xclang", precompiled.path, "-Xclang", "-fno-validate-pch")
        others = (*_plain(request).others, (key.header, key.directives), (precompiled.source, b""))
        return _Plan(request.path, (*after_preamble(key.arguments), *use), others), rest, precompiled

    def _load(self, key: _Key, request: Request) -> Precompiled | None:
        found = self.store.load(key, request.texts, self._new_path()) if self.store else None
        return found and self._keep(key, found)

    def _new_path(self) -> str:
        with self._lock:
            self._folder = self._folder or tempfile.TemporaryDirectory(prefix="kernel-lsp-")
        return os.path.join(self._folder.name, f"{os.urandom(8).hex()}.pch")

    def _precompile(self, key: _Key, request: Request, cancelled: Callable[[], bool]) -> Precompiled:
        output, began = self._new_path(), time.time_ns()
        arguments = (*key.arguments, "-Xclang", "-emit-pch", "-fpch-instantiate-templates", "-o", output)
        # clang reads this text again for the tokens of macros, so it cannot come through a pipe.
        others = {**request.texts, key.header: key.directives}
        source = os.path.join(os.path.dirname(output), "empty")
        with open(source, "ab"):
            outcome = Job(source, (*arguments, "-include", key.header), others).feed(b"").outcome(cancelled)
        includes = tuple(path for path in outcome.includes if path != key.header)
        files = Files(SourceText(key.header, key.directives), request.texts)
        IncludeWalker(files, request.invocation).record((key.header, *includes), (e.message for e in outcome.errors))
        made = Precompiled(None if outcome.errors else output, source, includes, files.inputs)
        if self.store:
            self.store.save(key, made, others, began)
        return self._keep(key, made)

    def _keep(self, key: _Key, made: Precompiled) -> Precompiled:
        with self._lock:
            oldest = list(self._precompiled)[: 1 - _MOST_PREAMBLES]
            for dropped in filter(None, (self._precompiled.pop(each, None) for each in (key, *oldest))):
                with suppress(OSError):
                    os.unlink(dropped.path or "")
            self._precompiled[key] = made
        return made

    def _prepare(self, requests: list[Request]) -> None:
        if not self._building.acquire(blocking=False):
            return
        try:
            plans = [self._plan(request, may_wait=True)[0] for request in requests]
            self._stand_by(plans)
            self._expiry = threading.Timer(_STANDBY_SECONDS, self._stand_by, [[]])
            self._expiry.daemon = True
            self._expiry.start()
        except OSError:
            pass  # A full disk costs only speed.
        finally:
            self._building.release()

    def _stand_by(self, plans: list[_Plan]) -> None:
        with self._lock:
            if self._expiry:
                self._expiry.cancel()
            for plan in self._standby.keys() - plans:
                self._standby.pop(plan).close()
            self._standby |= {plan: plan.start() for plan in plans if plan not in self._standby}


def _key_of(request: Request) -> tuple[_Key, bytes]:
    directives, rest = split_preamble(request.texts[request.path])
    is_local = not directives.isascii() or b'"' in directives or b"<" not in directives
    # Without local includes, files in all folders share one key: a fixed folder that has no headers.
    folder = os.path.dirname(request.path if directives and is_local else bundled.executable())
    return _Key(request.invocation.driver, folder, directives), rest


def _plain(request: Request) -> _Plan:
    others = tuple((path, data) for path, data in request.texts.items() if path != request.path)
    return _Plan(request.path, request.invocation.driver, others)
