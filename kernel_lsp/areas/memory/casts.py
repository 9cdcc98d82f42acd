"""The faults that show in types and need no run: misaligned casts, truncated ballots and late widenings."""

import re
from collections.abc import Iterator

from kernel_lsp.areas.memory import naming
from kernel_lsp.areas.memory.builtins import name_of
from kernel_lsp.areas.memory.collectives import BALLOT
from kernel_lsp.areas.memory.facts import WideAccess
from kernel_lsp.areas.memory.subject import Subject
from kernel_lsp.areas.workitem.queries import Query
from kernel_lsp.flow.graph import reached
from kernel_lsp.frontends.llvm_ir.model import Instruction, Value
from kernel_lsp.interpreter.events import Record
from kernel_lsp.interpreter.program import DYNAMIC
from kernel_lsp.interpreter.values import Region, Space
from kernel_lsp.model.span import Span

_ALIGNMENT = re.compile(r"\balign (\d+)")
_WIDEST = 16
_KEEPS_AN_INDEX = frozenset({"add", "sub", "mul", "shl", "zext", "sext", "trunc", "phi", "sdiv", "udiv"})


def wide_accesses(subject: Subject, ran: set[str]) -> Iterator[WideAccess]:
    """Accesses that need more alignment than their array has. `ran` has the blocks that a run reached."""
    program, text = subject.program, subject.body.flat.text
    arrays = [each for each in program.regions.values() if each.type[:1] == "[" and each.space is not Space.CONSTANT]
    for site in subject.body.graph.instructions if arrays else ():
        for pointer, needed in _needs(subject, site) if site.block in ran else ():
            roots = program.roots(pointer)
            for region in (each for each in arrays if roots == {each.name}):
                made = subject.body.graph.function.definitions.get(region.name) or program.module.variable(
                    region.name[1:]
                )
                stated = _ALIGNMENT.search(text, made.start, made.end) if made else None
                if stated and int(stated[1]) < needed and _is_a_cast(subject, site) and _is_in_memory(subject, region):
                    span, name = naming.place(subject, site), naming.array_name(subject, region)
                    yield WideAccess(span, name, needed, int(stated[1]), _is_likely_aligned(subject, region, needed))


def _needs(subject: Subject, site: Instruction) -> Iterator[tuple[Value, int]]:
    """clang lowers the alignment that it states to what it knows of the array, so the type must tell."""
    names = (site.result or "", *(each.text for each in site.operands))
    if site.opcode in ("load", "store") and not any(".sroa." in name for name in names):
        shape = subject.program.layout.shape(site.type)
        if shape.alignment > 1:
            yield site.operands[site.opcode == "store"], min(shape.alignment, _WIDEST)
    elif (site.callee_name or "").startswith("llvm.memcpy") and (size := site.operands[2].integer):
        # A struct is assigned. Its alignment shows on the side that clang knows nothing else of.
        stated = [int(each) for each in _ALIGNMENT.findall(subject.body.flat.text, site.start, site.end)]
        if (needed := max(stated, default=1)) == size <= _WIDEST:
            yield from ((each, needed) for each in site.operands[:2])


def _is_a_cast(subject: Subject, site: Instruction) -> bool:
    """A call of `memcpy`, and the copy of an initializer, may be at any address."""
    if subject.unit.language.is_llvm:
        return site.callee is None
    span = subject.body.own_span(site)
    if span is None or subject.body.library_call(site):
        return False
    word = subject.unit.files.text(span.path).slice(span)
    is_constant = site.callee and "__const." in (site.operands[1].global_name or "")
    is_initializer = site.opcode == "store" and word.isidentifier()  # It stands at the name; an assignment at its `=`.
    return not is_initializer and "memcpy" not in word and "memmove" not in word and not is_constant


def _is_likely_aligned(subject: Subject, region: Region, needed: int) -> bool:
    """Shared arrays are laid out one after another from address 0."""
    sizes = (each.size or 0 for each in subject.shared if each is not region and each.name != DYNAMIC)
    return region.space is Space.SHARED and all(size % needed == 0 for size in sizes)


def _is_in_memory(subject: Subject, region: Region) -> bool:
    """Unrolling moves a private array into registers, if only constants and loop counters index it."""
    if region.space is not Space.PRIVATE:
        return True
    definitions = subject.body.graph.function.definitions
    steps = (each for each in subject.body.graph.instructions if each.opcode == "getelementptr")
    indexes = [
        index.text
        for each in steps
        if region.name in subject.program.roots(each.operands[0])
        for index in each.operands[1:]
    ]
    sources = reached(
        indexes, lambda name: [each.text for each in definitions[name].operands] if name in definitions else []
    )
    values = (name for name in sources if name.startswith("%"))
    return any(name not in definitions or definitions[name].opcode in ("call", "load") for name in values)


def narrow_ballots(subject: Subject, ran: set[str], threads: int) -> Iterator[Span]:
    """The 64-lane ballots whose upper half is never used."""
    users = subject.body.graph.function.users
    for site in subject.body.graph.instructions if subject.warp == 64 and threads > 32 else ():
        if site.type == "i64" and site.block in ran and BALLOT.fullmatch(name_of(site.callee_name or "")):
            uses = users.get(site.result or "", ())
            is_cut = uses and all(each.opcode == "trunc" and each.type == "i32" for each in uses)
            if is_cut and not subject.body.library_call(site):
                yield naming.place(subject, site)


def late_widenings(subject: Subject) -> Iterator[Instruction]:
    """The extensions to 64 bits of a product of a group id, where the result is part of an address."""
    function = subject.body.graph.function
    definitions, queries = function.definitions, subject.builtins.queries
    places = {site for site, (query, _) in queries.items() if query in (Query.GROUP_ID, Query.GLOBAL_ID)}

    def sources(site: Instruction, opcodes: frozenset[str]) -> set[Instruction]:
        return reached(
            [site],
            lambda each: (
                [definitions[o.text] for o in each.operands if o.text in definitions]
                if each.opcode in opcodes or each is site
                else []
            ),
        )

    for site in subject.body.graph.instructions if places else ():
        is_widening = site.opcode in ("zext", "sext") and site.type == "i64" and site.operands[0].type == "i32"
        if not is_widening or (site.result or "").startswith(("%idx", "%sh_")):
            continue
        products = (each for each in sources(site, frozenset({"add", "sub"})) if each.opcode == "mul")
        if any(not places.isdisjoint(sources(each, _KEEPS_AN_INDEX)) for each in products):
            later = reached(
                [site], lambda each: function.users.get(each.result or "", ()) if each.opcode in _KEEPS_AN_INDEX else ()
            )
            if any(each.opcode == "getelementptr" for each in later):
                yield site


def blocks_run(records: list[Record]) -> set[str]:
    return {turn.label for record in records for turn in record.trace}
