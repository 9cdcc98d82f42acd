"""SPIR-V as a decorated program."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator

from kernel_lsp.areas.decoration.lifting import Lifted
from kernel_lsp.areas.decoration.options import Direction
from kernel_lsp.areas.decoration.program import (
    CACHE_CONTROLS,
    HOST_ACCESS_MODES,
    Decoration,
    DecorationList,
    Program,
    Ref,
    Site,
    Subject,
)
from kernel_lsp.frontends.llvm_ir.model import Instruction, Location
from kernel_lsp.frontends.spirv.disassembly import spelled
from kernel_lsp.frontends.spirv.grammar import vocabularies
from kernel_lsp.frontends.spirv.model import Module, Op
from kernel_lsp.model.finding import Edit
from kernel_lsp.model.span import Span

_NEEDS: dict[int, tuple[str, str]] = {
    **dict.fromkeys(CACHE_CONTROLS, ("CacheControlsINTEL", "SPV_INTEL_cache_controls")),
    6188: ("GlobalVariableHostAccessINTEL", "SPV_INTEL_global_variable_host_access"),
    6147: ("GlobalVariableDecorationsINTEL", "SPV_INTEL_global_variable_decorations"),
}
_DECORATES = frozenset({"OpDecorate", "OpDecorateString", "OpDecorateId"})
_LINKAGE_ATTRIBUTES = 41
_SUBGROUP_SIZE = 35


class SpirvProgram(Program):
    def __init__(self, module: Module) -> None:
        super().__init__()
        self.module = module
        self.is_binary = module.is_binary
        self._by_name: dict[str, list[Op]] = defaultdict(list)
        for op in module.ops:
            self._by_name[op.name].append(op)
        self._names = {op.text(0): op.text(1) for op in self._by_name["OpName"] if op.text(1)}
        self._entries = {op.text(1): op.text(2) for op in self._by_name["OpEntryPoint"]}
        modes = (op for op in self._by_name["OpExecutionMode"] if op.number(1) == _SUBGROUP_SIZE)
        self._sub_group_sizes = {op.text(0): op.number(2) for op in modes}
        linked = {op.text(0): op.text(2) for op in self._by_name["OpDecorate"] if op.number(1) == _LINKAGE_ATTRIBUTES}
        self._symbols = self._entries | self._names | linked
        self._lifted = Lifted(module, self._symbols)
        listings = self._read_decorations()
        self._unwrap_entry_points(listings)
        self.subjects = [
            self._subject(name, listing)
            for name, listing in listings.items()
            if listing.matters and name in module.definitions
        ]
        self._check_declarations()

    def _read_decorations(self) -> dict[str, DecorationList]:
        listings: dict[str, DecorationList] = defaultdict(DecorationList)
        for op in self.module.ops:
            is_member = op.name.startswith("OpMemberDecorate")
            if (op.name in _DECORATES or is_member) and (number := op.number(1 + is_member)) is not None:
                operands = op.operands[2 + is_member :]
                values = tuple(operand.value for operand in operands)
                wanted = (int, int) if number in CACHE_CONTROLS else (int, str) if number in HOST_ACCESS_MODES else None
                if wanted and tuple(map(type, values)) != wanted:
                    continue  # It is already reported as a syntax error.
                spans = tuple(self.span(operand.start, operand.end) for operand in operands)
                decoration = Decoration(number, values, self.span(op.start, op.end), spans)
                listings[op.text(0)].add(decoration)
                self.spelled.append((decoration.span, "", [decoration]))
        for op in self._by_name["OpGroupDecorate"]:
            for decoration in list(listings[op.text(0)].decorations):
                for target in op.operands[1:]:
                    listings[str(target.value)].add(decoration)
        for op in self._by_name["OpDecorationGroup"]:
            listings.pop(op.result, None)
        return listings

    def _unwrap_entry_points(self, listings: dict[str, DecorationList]) -> None:
        """The reader merges an entry point with the function of the same name that it only calls."""
        for entry, name in self._entries.items():
            calls = [site.instruction for site in self._lifted.bodies.get(entry, ()) if site.instruction.callee]
            body = (calls[0].callee_name or "") if len(calls) == 1 else ""
            inner, outer = self.parameters(body), self.parameters(entry)
            is_wrapper = self._symbols.get(body) in (name, name.removeprefix("__spirv_entry_"))
            if body and is_wrapper and inner and outer and [operand.text for operand in calls[0].operands] == outer:
                for source, target in zip(outer, inner, strict=False):
                    if source in listings and listings[source].matters:
                        listings[target] = listings.pop(source)

    def _subject(self, name: str, listing: DecorationList) -> Subject:
        op = self.module.definitions[name]
        ref = self._lifted.ref(name)
        role = "parameter" if op.name == "OpFunctionParameter" else "function" if op.name == "OpFunction" else "value"
        role = "global" if "Variable" in op.name and not ref[0] else role
        type_name = (
            "function" if role == "function" else self._lifted.type_name(op.type) if op.type else f"an {op.name}"
        )
        site = self._lifted.made.get(name) or Site(ref[0], Instruction(op.name, op.start, op.end, ref[1]))
        return Subject(ref, role, type_name, listing, (op.start, op.end), site)

    def _check_declarations(self) -> None:
        if self.module.errors:  # The declaration may be what could not be read.
            return
        capabilities = vocabularies()["Capability"]
        declared = {capabilities.spell(op.number(0) or 0) for op in self._by_name["OpCapability"]}
        declared |= {op.text(0) for op in self._by_name["OpExtension"]}
        for span, _, (decoration,) in self.spelled:
            for name in _NEEDS.get(decoration.number, ()):
                if name not in declared:
                    declared.add(name)
                    line = f'OpExtension "{name}"' if name.startswith("SPV_") else f"OpCapability {name}"
                    self.undeclared.append((span, line, self._declare(line)))

    def _declare(self, line: str) -> Edit | None:
        capabilities = self._by_name["OpCapability"]
        if self.is_binary or not capabilities:
            return None
        # Capabilities stand before extensions, so the two fixes never meet.
        if line.startswith("OpExtension"):
            return self._line_after(self.span(capabilities[-1].start, capabilities[-1].end), line)
        first = self.span(capabilities[0].start, capabilities[0].start)
        return Edit(first, line + self.module.source.newline + " " * (first.column - 1))

    def _line_after(self, span: Span, line: str) -> Edit:
        source = self.module.source
        end = Span.at(span.path, source.span_of_line(span.end_line).end)
        return Edit(end, source.newline + " " * (span.column - 1) + line)

    def users(self, ref: Ref) -> Iterable[tuple[Site, int, bool]]:
        return self._lifted.users.get(ref[1], ())

    def parameters(self, function: str) -> list[str] | None:
        return self._lifted.parameters.get(function, []) if function in self._lifted.defined else None

    def calls_to(self, function: str) -> Iterable[Site]:
        return self._lifted.calls.get(function, ())

    def builtin_calls(self) -> Iterator[Site]:
        return (site for calls in self._lifted.calls.values() for site in calls)

    def nontemporal(self) -> Iterator[Site]:
        return iter(self._lifted.nontemporal)

    def own_sub_group_size(self, function: str) -> int | None:
        return self._sub_group_sizes.get(function)

    def span(self, start: int, end: int) -> Span:
        return self.module.span(start, end)

    def locations(self, site: Site) -> Iterable[Location]:
        found = self._lifted.locations.get(site.instruction.start)
        return [found] if found else []

    def instruction_at(self, offset: int) -> tuple[str, str, Location | None]:
        """The name of its function, its text, and its line of source."""
        ops = self.module.ops
        at = bisect_right(ops, offset, key=lambda op: op.start) - 1
        if at < 0 or offset >= ops[at].end:
            return "", "", None
        bounds = (ops[each] for each in range(at, -1, -1) if ops[each].name in ("OpFunction", "OpFunctionEnd"))
        function = next((op.result for op in bounds), "")
        name = self._symbols.get(function, function)
        return name, spelled(self.module, ops[at]), self._lifted.locations.get(ops[at].start)

    def label(self, name: str) -> str:
        name = "%" + name[1:] if name[:1] == "@" else name
        return "%" + self._symbols[name] if self.is_binary and name in self._symbols else name

    def global_name(self, name: str) -> str:
        return self._names.get("%" + name[1:]) or self._symbols.get("%" + name[1:], name[1:])

    def word(self, instruction: Instruction) -> str:
        return instruction.words[0] if instruction.words else instruction.opcode

    def restate(self, listing: DecorationList, old: Decoration, control: int) -> Edit:
        return Edit(old.operand_spans[1], _control_name(old, control))

    def extend(self, listing: DecorationList, beside: Decoration, level: int, control: int) -> Edit:
        opening = self.module.source.slice(
            beside.span._replace(end_line=beside.operand_spans[0].line, end_column=beside.operand_spans[0].column)
        )
        return self._line_after(beside.span, f"{opening}{level} {_control_name(beside, control)}")


def _control_name(like: Decoration, control: int) -> str:
    kind = "LoadCacheControl" if like.number == Direction.LOAD else "StoreCacheControl"
    return vocabularies()[kind].by_number[control].name
