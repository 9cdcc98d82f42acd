"""The command behind the preview lens: it asks for the values, then shows what they gain, and the two versions."""

import os
import re
from collections.abc import Sequence
from typing import Any

from kernel_lsp.actions.preview import render
from kernel_lsp.actions.preview.result import Offer, Preview, Refusal, Request
from kernel_lsp.frontends.llvm_ir.demangle import demangle
from kernel_lsp.model.errors import UserError
from kernel_lsp.project.languages import Language
from kernel_lsp.project.snapshot import Snapshot
from kernel_lsp.server import command_worker, views
from kernel_lsp.server.client import Client
from kernel_lsp.server.views import View

_NEXT_ASSIGNMENT = re.compile(r",?\s+(?=[^\s=]+\s*=)")


async def view(client: Client, snapshot: Snapshot, function: str, answers: Sequence[str]) -> View:
    """`function` is a name, or a template's symbols with `;` between them.

    `answers` are those to the questions so far: which instance, if there are several, and then the values.
    """
    functions = function.split(";")
    if len(functions) > 1:
        labels = {f"{number}. {demangle(symbol)}": symbol for number, symbol in enumerate(functions, 1)}
        if not answers:
            return views.question("Preview which instance?", choices=list(labels))
        functions, answers = [labels.get(answers[0], answers[0])], answers[1:]
    if not answers:
        offer: Offer = await _run(client, "offer", snapshot, functions[0])
        words = [*(f"{each.name}={each.value}" for each in offer.values), *(f"{name}=" for name in offer.missing)]
        return views.question(f"Values for {offer.function}, as PARAM=VALUE", value=" ".join(words))
    is_assembly = snapshot.settings.preview_assembly
    request = Request(functions[0], _assignments(answers[0]), "assembly" if is_assembly else "ir", edits_offer=True)
    preview: Preview = await _run(client, "preview", snapshot, request)
    before, after = preview.listings or ("", "")
    lines = () if client.asked_for("summaries") else (*render.summary(preview), "", render.CAVEAT, "")
    head = "".join(f"; {line}".rstrip() + "\n" for line in lines)
    language = "asm" if is_assembly else Language.LLVM_IR
    # The head is on both sides, so that editors do not colour it as a change.
    before, after = f"{head}; Not specialized\n{before}", f"{head}; Specialized\n{after}"
    return views.diff(f"Preview of {preview.function:.60}", language, before, after, render.as_markdown(preview))


def _assignments(answer: str) -> tuple[tuple[str, str], ...]:
    pairs = []
    for word in filter(None, _NEXT_ASSIGNMENT.split(answer.strip())):
        name, equals, value = (part.strip() for part in word.partition("="))
        if not (name and equals):
            raise UserError(f"`{word}` is not PARAM=VALUE")
        pairs.append((name, value))
    return tuple(pairs)


async def _run(client: Client, job: str, snapshot: Snapshot, question: object) -> Any:
    name = os.path.basename(snapshot.path)
    result = await command_worker.call(
        client, f"compiling {name}", f"kernel_lsp.actions.preview.job:{job}", snapshot, question
    )
    if isinstance(result, Refusal):
        first = result.errors[0]
        where = f"{os.path.basename(first.span.path)}:{first.span.line}"
        raise UserError(f"there is no preview while {name} has errors: {where}: {first.message}")
    return result
