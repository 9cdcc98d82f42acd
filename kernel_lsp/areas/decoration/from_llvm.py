"""LLVM IR as a decorated program. It parses only the instructions that a hint can reach."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from kernel_lsp.areas.decoration.annotations import controls_in, is_annotation
from kernel_lsp.areas.decoration.consumers import consumer_named
from kernel_lsp.areas.decoration.nodes import Nodes
from kernel_lsp.areas.decoration.options import Direction
from kernel_lsp.areas.decoration.program import Decoration, DecorationList, Fault, Program, Ref, Site, Subject, ref_of
from kernel_lsp.frontends.llvm_ir.model import Instruction, Location, Value, is_pointer
from kernel_lsp.frontends.llvm_ir.module import Function, Module
from kernel_lsp.model.finding import Edit
from kernel_lsp.model.span import Span

_DECORATIONS, _ON_ACCESS = "spirv.Decorations", "spirv.DecorationCacheControlINTEL"
_ATTACHMENT = re.compile(r"!(spirv\.(?:Decorations|DecorationCacheControlINTEL|ParameterDecorations))\s*(!\d*)")
_OPAQUE_POINTER = re.compile(r'[(, ]ptr[ ,)]|"[^"]*"|;[^\r\n]*')
_UNKNOWN_RESULT = frozenset({"extractvalue", "extractelement", "va_arg", "shufflevector"})


class LlvmProgram(Program):
    def __init__(self, module: Module) -> None:
        super().__init__()
        self.module = module
        self._nodes = Nodes(module, self)
        self._aliases: dict[Ref, list[Ref]] = defaultdict(list)
        """The results of annotations, for which the translator puts the annotated pointer."""
        self._annotated: dict[Ref, Ref] = {}
        self._definitions: dict[Ref, Instruction | None] = {}
        self._read_attachments()
        self._read_annotations()

    @cached_property
    def has_typed_pointers(self) -> bool:  # type: ignore[override]
        tokens = (found[0] for found in _OPAQUE_POINTER.finditer(self.module.text))
        return not any(token[1:4] == "ptr" and token[0] not in '";' for token in tokens)

    def _read_attachments(self) -> None:
        seen: set[object] = set()
        has_globals = False
        matters = cache(lambda name: self._nodes.listing(Value("", name, 0, 0)).matters)
        for found in _ATTACHMENT.finditer(self.module.text):
            kind, name = found.groups()
            if name != "!" and kind == _DECORATIONS and not matters(name):
                continue
            function = self.module.function_at(found.start())
            if function is None:
                has_globals = True
            elif function.body_start is None or found.start() < function.body_start:
                if function not in seen:
                    seen.add(function)
                    self._read_signature(function)
            elif (instruction := function.excerpts.at(found.start())) and instruction not in seen:
                seen.add(instruction)
                self._read_instruction(Site(function.name, instruction))
        for name in self.module.variable_names if has_globals else ():
            if self.module.text.find(_DECORATIONS, *self.module.ranges[f"@{name}"]) >= 0:
                variable = self.module.variable(name)
                if variable and (reference := variable.metadata.get(_DECORATIONS)):
                    self._add(self._global(name, self._nodes.listing(reference)))

    def _add(self, subject: Subject) -> None:
        if subject.listing.matters:
            self.subjects.append(subject)

    def _global(self, name: str, listing: DecorationList) -> Subject:
        variable = self.module.variable(name)
        start, end = (variable.start, variable.end) if variable else (0, 0)
        space = re.compile(r"addrspace\(\d+\)(?= .*?\b(?:global|constant) )").search(
            self.module.text, start, min(end, start + 512)
        )
        return Subject(("", f"@{name}"), "global", f"ptr {space[0]}" if space else "ptr", listing, (start, end))

    def _read_signature(self, function: Function) -> None:
        parameters, metadata = function.signature.parameters, function.signature.metadata
        itself = ("", f"@{function.name}")
        if reference := metadata.get(_DECORATIONS):
            self._add(Subject(itself, "function", "function", self._nodes.listing(reference), function.name_range))
        lists = self.module.node(metadata.get("spirv.ParameterDecorations"))
        if lists is None:
            return
        listings = [self._nodes.listing(element) for element in lists.elements]
        # The translator reads the lists of kernels only, and IGC those of parameters that are accessed.
        is_overrun = len(listings) > len(parameters) and self.module.is_kernel(function)
        if is_overrun or (len(listings) != len(parameters) and any(each.given for each in listings)):
            message = (
                f"`@{function.name}` has {len(parameters)} parameters and {len(listings)} lists of decorations: IGC "
                "and the SPIR-V translator pair them off unchecked, and may crash. Give each one list, `!{}` for none"
            )
            faulty = DecorationList(faults=[Fault(self.span(lists.start, lists.end), message)])
            self._add(Subject(itself, "function", "function", faulty, function.name_range))
        for parameter, listing in zip(parameters, listings, strict=False):
            place = (parameter.start, parameter.end)
            self._add(Subject((function.name, parameter.text), "parameter", parameter.type, listing, place))

    def _read_instruction(self, site: Site) -> None:
        instruction = site.instruction
        if reference := instruction.metadata.get(_DECORATIONS):
            self._add(_made_by(site, self._nodes.listing(reference)))
        if reference := instruction.metadata.get(_ON_ACCESS):
            listing = self._nodes.listing(reference, on_access=True)
            indices = dict.fromkeys(int(each.operands[2]) for each in listing.decorations if len(each.operands) > 2)
            for index in indices or [0]:
                self._add(self._operand(site, index, listing if len(indices) < 2 else _for_operand(listing, index)))

    def _operand(self, site: Site, index: int, listing: DecorationList) -> Subject:
        instruction = site.instruction
        operand = instruction.operands[index] if index < len(instruction.operands) else Value("", "", 0, 0)
        if listing.decorations and not is_pointer(operand.type):
            pointers = [str(at) for at, each in enumerate(instruction.operands) if is_pointer(each.type)]
            advice = f". Its pointer is operand {' or '.join(pointers)}" if pointers else ""
            message = (
                f"operand {index} of this `{instruction.opcode}` is no pointer: the SPIR-V translator aborts{advice}"
            )
            listing = DecorationList(faults=[*listing.faults, Fault(self.span_of(site), message)])
        place = (instruction.start, instruction.end)
        return Subject(ref_of(site.function, operand), "operand", operand.type, listing, place, site, index)

    def _read_annotations(self) -> None:
        names = [name for name in self.module.functions if is_annotation(name)]
        if not names or not (self.subjects or "{644" in self.module.text):
            return
        decorated = {subject.ref: subject for subject in self.subjects if subject.role != "operand"}
        strings: dict[str | None, list[Decoration | Fault]] = {}
        calls = sorted(
            (site for name in names for site in self.calls_to(name)), key=lambda site: site.instruction.start
        )
        for site in calls:
            operands = site.instruction.operands
            if len(operands) < 2:
                continue
            pointer = ref_of(site.function, operands[0])
            pointer = self._annotated.get(pointer, pointer)
            if site.instruction.result:
                self._annotated[site.function, site.instruction.result] = pointer
                self._aliases[pointer].append((site.function, site.instruction.result))
            string = operands[1].global_name
            if string not in strings:
                strings[string] = list(controls_in(self.module, self, operands[1]))
                self.spelled += [(each.span, "", [each]) for each in strings[string] if isinstance(each, Decoration)]
            if strings[string]:
                self._annotate(self._subject_behind(site, pointer, decorated), site, strings[string])

    def _subject_behind(self, call: Site, ref: Ref, decorated: dict[Ref, Subject]) -> Subject:
        """The translator looks through one bitcast."""
        maker = self._definition(ref)
        if maker and maker.opcode == "bitcast" and maker.operands:
            ref = ref_of(call.function, maker.operands[0])
            ref = self._annotated.get(ref, ref)
            maker = self._definition(ref)
        if ref not in decorated:
            place = (call.instruction.start, call.instruction.end)
            subject = Subject(
                ref, "value", call.instruction.operands[0].type, DecorationList(can_grow=False), place, call
            )
            decorated[ref] = _made_by(Site(ref[0], maker), subject.listing) if maker else subject
            self.subjects.append(decorated[ref])
        return decorated[ref]

    def _annotate(self, subject: Subject, call: Site, items: list[Decoration | Fault]) -> None:
        old = subject.listing  # Other values may share it.
        subject.listing = listing = DecorationList(
            [*old.decorations], [*old.faults], old.mentions, {**old.given}, old.can_grow
        )
        for item in items:
            earlier = listing.controls(Direction.LOAD)
            if isinstance(item, Fault):
                listing.faults.append(item)
            elif item.number == Direction.STORE:
                self.ignored.append((call, item.span, "it reads no store control from an annotation"))
            elif not earlier:
                listing.add(item)
            elif not any(each.operands == item.operands for each in earlier):
                self.ignored.append((call, item.span, "it takes only a pointer's first load control from annotations"))

    def _definition(self, ref: Ref) -> Instruction | None:
        if ref not in self._definitions:
            function = self.module.functions.get(ref[0])
            found = function.excerpts.mentioning(ref[1]) if function else ()
            self._definitions[ref] = next((each for each in found if each.result == ref[1]), None)
        return self._definitions[ref]

    def users(self, ref: Ref) -> Iterator[tuple[Site, int, bool]]:
        for function_name, name in (ref, *self._aliases.get(ref, ())):
            is_global = name[:1] == "@"
            for function in (
                self._mentioners.get(name[1:], ()) if is_global else (self.module.functions[function_name],)
            ):
                for instruction in function.excerpts.mentioning(name):
                    if instruction.callee and is_annotation(instruction.callee_name):
                        continue
                    for index, operand in enumerate(instruction.operands):
                        if operand.text == name:
                            yield Site(function.name, instruction), index, False
                        elif is_global and operand.global_name == name[1:]:
                            yield Site(function.name, instruction), index, not self._folds_away(operand)

    def _folds_away(self, constant: Value) -> bool:
        """With opaque pointers, LLVM reads a constant bitcast or zero offset as the global itself."""
        base, *indices = constant.elements
        is_same = constant.text in ("bitcast", "getelementptr") and all(index.integer == 0 for index in indices)
        return is_same and not self.has_typed_pointers and (not base.elements or self._folds_away(base))

    @cached_property
    def _mentioners(self) -> dict[str, list[Function]]:
        found = defaultdict(list)
        for function in self.module.functions.values():
            for name in function.references:
                found[name].append(function)
        return found

    def parameters(self, function: str) -> list[str] | None:
        found = self.module.functions.get(function)
        return [parameter.text for parameter in found.signature.parameters] if found and found.is_definition else None

    def calls_to(self, function: str) -> Iterator[Site]:
        for caller in self._mentioners.get(function, ()):
            calls = caller.excerpts.mentioning(f"@{function}")
            yield from (Site(caller.name, call) for call in calls if call.callee_name == function)

    def builtin_calls(self) -> Iterator[Site]:
        for name in self.module.functions:
            is_2d = ("2d_block" in name or "2DBlock" in name) and consumer_named(name)
            if is_2d or name.startswith("llvm.genx.GenISA.LSC"):
                yield from self.calls_to(name)

    def nontemporal(self) -> Iterator[Site]:
        if self.module.triple.startswith("spir"):
            for found in re.finditer("!nontemporal", self.module.text):
                function = self.module.function_at(found.start())
                instruction = function and function.excerpts.at(found.start())
                if function and instruction and "nontemporal" in instruction.metadata:
                    yield Site(function.name, instruction)

    def own_sub_group_size(self, function: str) -> int | None:
        node = self.module.node(self.module.functions[function].signature.metadata.get("intel_reqd_sub_group_size"))
        return node.elements[0].integer if node and node.elements else None

    def span(self, start: int, end: int) -> Span:
        return self.module.span(start, end)

    def locations(self, site: Site) -> Iterable[Location]:
        metadata = site.instruction.metadata
        return self.module.locations(metadata) if "dbg" in metadata else ()

    def restate(self, listing: DecorationList, old: Decoration, control: int) -> Edit:
        if self._nodes.sharers[old] > 1 and old in listing.mentions:
            return Edit(listing.mentions[old], _node(old, old.level, control))
        return Edit(old.operand_spans[1], str(control))

    def extend(self, listing: DecorationList, beside: Decoration, level: int, control: int) -> Edit:
        mention = listing.mentions[beside]
        return Edit(Span.at(mention.path, mention.end), f", {_node(beside, level, control)}")


def _node(like: Decoration, level: int, control: int) -> str:
    return "!{" + ", ".join(f"i32 {number}" for number in (like.number, level, control, *like.operands[2:])) + "}"


def _for_operand(listing: DecorationList, index: int) -> DecorationList:
    part = DecorationList(faults=listing.faults, mentions=listing.mentions)
    for decoration in listing.decorations:
        if decoration.operands[2] == index:
            part.add(decoration)
    return part


def _made_by(site: Site, listing: DecorationList) -> Subject:
    instruction = site.instruction
    ref = (site.function, instruction.result or "")
    return Subject(ref, "value", _result_type(instruction), listing, (instruction.start, instruction.end), site)


def _result_type(instruction: Instruction) -> str:
    opcode, operands = instruction.opcode, instruction.operands
    if instruction.result is None:
        return "" if opcode in ("call", "getelementptr", "load") and instruction.type != "void" else "void"
    if opcode in ("getelementptr", "select", "atomicrmw"):
        index = int(opcode != "getelementptr")
        return operands[index].type if index < len(operands) else ""
    if opcode in _UNKNOWN_RESULT:
        return ""
    return {"alloca": "ptr", "icmp": "i1", "fcmp": "i1", "cmpxchg": "a struct"}.get(opcode, instruction.type)
