"""One side's IR as Proteus's pass meets it: the annotations table, the marker calls, the kernels' stubs."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.frontends.llvm_ir import native
from kernel_lsp.frontends.llvm_ir.model import Instruction, Location, Value
from kernel_lsp.frontends.llvm_ir.module import Function, Module
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText, encode

# From -O1 on, the pass runs after these. `sccp` stands in for the constant folding of EarlyCSE, which llvmlite lacks.
_EARLY_SIMPLIFICATION = ("simplify_cfg", "sroa", "sccp")
# The pass wants "'lambda" and ")::operator()" in the demangled name.
_LAMBDA_CALL = re.compile(r"Ul.*E\d*_cl")
_WRAPPER_CALL = re.compile(r"_ZNK?7proteus6detail20LambdaFunctorWrapperI.*cl[IE]")


class Entry(NamedTuple):
    """A row of `llvm.global.annotations`."""

    subject: str
    name: str
    items: tuple[Value, ...]
    location: Location
    row: Value


class Program:
    def __init__(self, module: Module, place: Callable[[Location | None, int, int], Span | None]) -> None:
        """`place` gives the span for a source location, or for a range of the IR if that is what the user sees."""
        self.module = module
        self.place = place
        self.side = Side.DEVICE if module.triple.startswith(("nvptx", "amdgcn")) else Side.HOST

    @cached_property
    def entries(self) -> dict[str, list[Entry]]:
        """By the name of what is annotated."""
        table = self.module.variable("llvm.global.annotations")
        entries = defaultdict(list)
        for row in table.initializer.elements if table and table.initializer else ():
            if len(row.elements) < 4 or (subject := row.elements[0].global_name) is None:
                continue
            _, name, file, line, *listed = row.elements
            location = Location(self.module.string(file) or "", line.integer or 0)
            entries[subject].append(Entry(subject, self.module.string(name) or "", self._items(listed), location, row))
        return dict(entries)

    def _items(self, listed: list[Value]) -> tuple[Value, ...]:
        variable = self.module.variable(listed[0].global_name) if listed else None
        contents = variable.initializer if variable else None
        if contents is None or contents.text != "zeroinitializer":
            return contents.elements if contents else ()
        types = filter(None, contents.type.strip("{ }").split(", "))
        return tuple(contents._replace(type=kind, text="0" if kind[0] == "i" else "null") for kind in types)

    def symbols_of(self, name: str) -> list[str]:
        """The instantiations of one of Proteus's function templates."""
        mangled = re.compile(rf"_ZN(?:\d+\w+?)?7proteusL?\d+{name}")
        return [symbol for symbol in self.module.functions if name in symbol and mangled.match(symbol)]

    def span_of(self, instruction: Instruction) -> Span | None:
        return self.place(self.module.location(instruction.metadata), instruction.start, instruction.end)

    def place_of_use(self, holder: str, name: str) -> Span | None:
        """Where one function first names a global."""

        def names(value: Value) -> bool:
            return value.text == f"@{name}" or any(map(names, value.elements))

        function = self.module.functions.get(holder)
        code = function.instructions if function else ()
        uses = (use for use in code if use.callee_name == name or any(map(names, use.operands)))
        # Of code that clang has inlined, the place in `holder` itself.
        places = (self.place([None, *self.module.locations(use.metadata)][-1], use.start, use.end) for use in uses)
        return next(filter(None, places), None)

    def first_use_anywhere(self, symbol: str) -> Span | None:
        names = (symbol, self.behind_handle(symbol) or symbol)
        holders = self.module.functions.values()
        uses = (self.place_of_use(each.name, name) for each in holders for name in names if name in each.references)
        return next(filter(None, uses), None)

    @cached_property
    def simplified(self) -> Module:
        return self._after(*_EARLY_SIMPLIFICATION)

    @cached_property
    def _without_dead_code(self) -> "Program":
        return Program(self._after(*_EARLY_SIMPLIFICATION, "instruction_combine", "simplify_cfg"), self.place)

    def _after(self, *passes: str) -> Module:
        try:
            text = native.run_passes(self.module.text, passes)
        except native.InvalidModule:
            return self.module
        return Module(SourceText(self.module.source.path, encode(text)))

    def when_optimized(self, function: Function, call: Instruction) -> tuple[Function, Instruction] | None:
        """The same call as the pass meets it in an optimized build, unless it has proved dead."""
        key = next(key for key, found in _keyed_calls(self.module, function, call.callee_name) if found is call)
        twin = self.simplified.functions.get(function.name, function)
        found = dict(_keyed_calls(self.simplified, twin, call.callee_name)).get(key)
        return None if found is None else (twin, found)

    @cached_property
    def stubs(self) -> dict[str, str]:
        """On the host: each kernel's symbol, and the function that launches it."""
        stubs = {}
        for _, call in self.module.calls_to(("__cudaRegisterFunction", "__hipRegisterFunction")):
            kernel = self.module.string(call.operands[2]) if len(call.operands) > 2 else None
            if kernel and (stub := self.behind_handle(call.operands[1].global_name)):
                stubs[kernel] = stub
        return stubs

    def behind_handle(self, name: str | None) -> str | None:
        """HIP refers to a stub through a constant that has the kernel's name."""
        handle = self.module.variable(name)
        pointee = handle.initializer.global_name if handle and handle.initializer else None
        return pointee if pointee and is_stub(pointee) else name

    def reach(self, start: str, goes_on: Callable[[str], bool] = lambda _: True) -> dict[str, str]:
        """Each global that `start` leads to, nearest first, with the one that names it."""
        reached = {}
        queue = deque([start])
        while queue:
            holder = queue.popleft()
            for name in self.module.references(holder):
                if name not in reached and name != start:
                    reached[name] = holder
                    if goes_on(name):
                        queue.append(name)
        return reached

    def is_mutable(self, name: str) -> bool:
        variable = self.module.variable(name)
        return variable is not None and not (variable.is_constant or variable.is_alias)

    def copied_with(self, function: str) -> dict[str, str]:
        """What the module that Proteus makes of a host function names. A variable there is only declared."""
        return self.reach(function, lambda name: not self.is_mutable(name))

    def keeps(self, function: str, name: str) -> bool:
        """Whether it still names a global once dead code is gone: the pass optimizes before it verifies."""
        return name in self._without_dead_code.copied_with(function)

    def reach_outside(self, regions: set[str]) -> set[str]:
        """What can be called from other files or at start-up, without going through one of `regions`."""
        functions = self.module.functions.items()
        visible = [
            name for name, function in functions if function.is_definition and not _is_local(self.module, function)
        ]
        reached = {"llvm.global_ctors", *visible}
        queue = list(reached)
        for holder in queue:
            for name in () if holder in regions else self.module.references(holder):
                if name not in reached:
                    reached.add(name)
                    queue.append(name)
        return reached

    @cached_property
    def kernels(self) -> list[Function]:
        functions: Iterable[Function] = self.module.functions.values()
        return [function for function in functions if function.is_definition and self.module.is_kernel(function)]


def _is_local(module: Module, function: Function) -> bool:
    """Or emitted again by each file that uses it."""
    return bool(re.search(r"\b(internal|private|linkonce_odr)\b", module.text[function.start : function.name_range[0]]))


def is_wrapper_call(symbol: str) -> bool:
    return bool(_WRAPPER_CALL.match(symbol))


def is_stub(symbol: str) -> bool:
    return "__device_stub__" in symbol


def is_lambda_call(symbol: str) -> bool:
    return bool(_LAMBDA_CALL.search(symbol))


def _keyed_calls(module: Module, function: Function, callee: str | None) -> Iterator[tuple[object, Instruction]]:
    seen: Counter[Location | None] = Counter()
    for call in function.instructions:
        if call.callee_name == callee:
            location = module.location(call.metadata)
            seen[location] += 1
            yield (location, seen[location]), call
