"""Decides who supplies each symbol that a module leaves undefined, and whether the types agree."""

from collections.abc import Iterator
from functools import cached_property

from kernel_lsp.areas.builtin.catalogue import builtins
from kernel_lsp.areas.builtin.facts import Facts, Origin, Supply
from kernel_lsp.areas.builtin.libraries import Definition, Libraries, title_of
from kernel_lsp.areas.builtin.mangling import base_name, parameters_of, spelled
from kernel_lsp.areas.builtin.nearest import ir_type, nearest_name, nearest_overloads, standard_overload
from kernel_lsp.areas.builtin.program import BODY_PREFIX, is_opencl, is_opencl_kernel
from kernel_lsp.areas.builtin.siblings import is_defined_by_a_sibling
from kernel_lsp.areas.builtin.suppliers import is_from_the_driver
from kernel_lsp.areas.builtin.uses import Use, undefined_symbols, uses_of
from kernel_lsp.areas.rule import Problem
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.flow.calls import CallGraph
from kernel_lsp.flow.layout import pointer_bits
from kernel_lsp.frontends.clang.opencl_arguments import is_device_target
from kernel_lsp.frontends.llvm_ir.demangle import qualified_name
from kernel_lsp.frontends.llvm_ir.function_types import FunctionType, type_of_function
from kernel_lsp.frontends.llvm_ir.module import Module


class Resolver:
    """With `for_linking`, a library's overload stands in for another symbol only if their types are the same."""

    def __init__(self, unit: Unit, module: Module, libraries: Libraries, *, for_linking: bool = False) -> None:
        self._unit = unit
        self._module = module
        self._libraries = libraries
        self._is_opencl = is_opencl(unit, module)
        # We chose the target of a source file, and the library's own compiler would choose another.
        self._is_lenient = unit.language.is_opencl and not for_linking
        self.facts = Facts()
        self.definitions: dict[Definition, None] = {}
        self.renamed: dict[str, str] = {}
        self.unresolved: dict[str, None] = {}
        symbols = undefined_symbols(module)
        self._uses = uses_of(unit, module, set(symbols))
        used = [symbol for symbol in symbols if symbol in self._uses]
        # The module's own needs come first, so that the order of the libraries decides them.
        found = {symbol: self._find(symbol) for symbol in used}
        self.supplies = [self._resolve(symbol, found[symbol]) for symbol in used]
        self._judge_libraries(used)

    def _find(self, symbol: str) -> Definition | None:
        libraries = self._libraries
        if exact := libraries.find(symbol):
            return exact
        equivalent = libraries.find_equivalent(symbol, any_address_space=self._is_lenient)
        if equivalent is None or self._is_lenient:
            return equivalent
        offered, declared = equivalent.library.type_of(equivalent.symbol), self._declared_type(symbol)
        # Which address space an event's pointer has is the driver's business, but `link` cannot bridge the two.
        return (
            equivalent
            if not self._unit.language.is_opencl or (offered and declared and offered.fits(declared))
            else None
        )

    def _declared_type(self, symbol: str) -> FunctionType | None:
        function = self._module.functions.get(symbol)
        return type_of_function(function.signature) if function else None

    def _resolve(self, symbol: str, definition: Definition | None) -> Supply:
        supply = Supply(symbol, Origin.NOWHERE, tuple(dict.fromkeys(use.span for use in self._uses[symbol])))
        if definition:
            return self._from_a_library(supply, definition)
        origin = self._judge(symbol)
        if origin is Origin.NOWHERE:
            self.unresolved[symbol] = None
        return supply._replace(origin=origin, needs=(symbol,) if origin is Origin.STANDARD else ())

    def _from_a_library(self, supply: Supply, definition: Definition) -> Supply:
        symbol, (library, own_symbol) = supply.symbol, definition
        closure = self._libraries.closure(definition)
        self.definitions |= closure.definitions
        self.unresolved |= dict.fromkeys(closure.lacks)
        if own_symbol != symbol:
            self.renamed[symbol] = own_symbol
        title = title_of(library.path)
        for lacked, user in closure.lacks.items() if self._libraries.can_judge else ():
            through = "" if user == own_symbol else f" through `{spelled(user)}`"
            self._complain(
                self.facts.unresolved,
                symbol,
                f"`{spelled(symbol)}` of `{title}` needs `{spelled(lacked)}`{through}, which no library defines, "
                "so linking fails. Add the library that has it",
            )
        is_comparable = not self._is_lenient or (own_symbol == symbol and self._libraries.is_for_the_module(library))
        if is_comparable and (own_symbol == symbol or (not self._is_lenient and "event" not in symbol)):
            self._compare(symbol, library.type_of(own_symbol), f"`{title}` defines it")
        pulled = tuple(each.symbol for each in closure.definitions if each != definition)
        needs = tuple(each.symbol for each in closure.definitions if each.library.exports(each.symbol))
        return supply._replace(
            origin=Origin.LIBRARY, library=title, pulls_in=pulled, lacks=tuple(closure.lacks), needs=needs
        )

    def _judge(self, symbol: str) -> Origin:
        """For a symbol that no library defines."""
        name, parameters = base_name(symbol), parameters_of(symbol)
        is_for_a_gpu = name != symbol and self._libraries.can_judge and is_device_target(self._module.triple)
        builtin = (
            builtins().get(name) if (self._is_opencl or is_for_a_gpu) and symbol in self._module.functions else None
        )
        if builtin and self._unit.language.is_llvm and not self._is_standard(symbol):
            return Origin.NOWHERE
        if is_from_the_driver(symbol):
            return Origin.DRIVER
        if builtin and name != symbol and not self._is_the_users(symbol):
            if not self._libraries.can_judge:
                return Origin.STANDARD
            return self._missing_from_the_libraries(symbol)
        if self._libraries.can_judge and (
            self._libraries.has_vendor_prefix(symbol) or any(self._libraries.overloads(symbol))
        ):
            return self._missing_from_the_libraries(symbol)
        if self._unit.language.is_opencl:
            return self._judge_the_users(symbol)
        meant = nearest_name(name, 1) if self._is_opencl and parameters is not None and len(name) > 5 else None
        if meant and standard_overload(meant, parameters or ()):
            message = f"`{spelled(symbol)}` is no built-in, so linking fails; did you mean `{meant}`?"
            return self._complain(self.facts.unresolved, symbol, message)
        return Origin.ELSEWHERE

    def _is_the_users(self, symbol: str) -> bool:
        """An overload of a built-in's name that the source itself declares."""
        name, parameters = base_name(symbol), parameters_of(symbol)
        if self._unit.language.is_llvm or parameters is None or builtins()[name].is_sketch:
            return False
        return standard_overload(name, parameters) is None

    def _is_standard(self, symbol: str) -> bool:
        """Records a problem if it is not."""
        name, parameters = base_name(symbol), parameters_of(symbol)
        if name == symbol and not is_from_the_driver(symbol):
            message = (
                f"`{name}` is overloaded, so nothing defines it under its plain name and linking fails. "
                f"Call the mangled name of an overload such as {nearest_overloads(name, ())}"
            )
            self._complain(self.facts.unresolved, symbol, message)
            return False
        if parameters is None or builtins()[name].is_sketch:
            return True
        overload = standard_overload(name, parameters)
        if overload is None:
            message = (
                f"the standard has no `{spelled(symbol)}`, so linking fails. "
                f"The nearest: {nearest_overloads(name, parameters)}"
            )
            self._complain(self.facts.mistyped, symbol, message)
        # Other targets pass vectors by their own conventions.
        elif self._module.triple.startswith("spir"):
            returns = overload.returns.replace("size_t", "ulong" if self._libraries.bits == 64 else "uint")
            expected = FunctionType(ir_type(returns) or "", tuple(ir_type(each) or "" for each in parameters))
            self._compare(symbol, expected, "the standard has it")
        return overload is not None

    def _missing_from_the_libraries(self, symbol: str) -> Origin:
        titles = ", ".join(f"`{title_of(library.path)}`" for library in self._libraries.usable)
        offered = [
            each for found in self._libraries.overloads(symbol) if (each := parameters_of(found.symbol)) is not None
        ]
        way_out = "Add the library that has it"
        if offered:
            way_out = f"The nearest there: {nearest_overloads(base_name(symbol), parameters_of(symbol) or (), offered)}"
        message = f"`{spelled(symbol)}` is not defined by {titles}, so linking fails. {way_out}"
        return self._complain(self.facts.unresolved, symbol, message)

    def _judge_the_users(self, symbol: str) -> Origin:
        name = qualified_name(symbol) if symbol.startswith("_ZN") else base_name(symbol)
        is_function = symbol in self._module.functions
        if self._libraries.unreadable or not any(map(self._is_reached, self._uses[symbol])):
            return Origin.ELSEWHERE
        if self._was_removed(name) or is_defined_by_a_sibling(self._unit, name, is_function=is_function):
            return Origin.ELSEWHERE
        message = (
            f"`{name}` is declared, but no kernel file of the project defines it and it is no built-in, so the program "
            "fails to link. Define it, or name its library in `builtins.libraries`"
        )
        return self._complain(self.facts.unresolved, symbol, message)

    def _was_removed(self, name: str) -> bool:
        """Its definition does not compile, and was taken out."""
        ranges = (cut.range for cut in self._unit.ir().cuts if not cut.extent.is_body)
        word = name.rpartition("::")[2].encode(errors="replace")
        return any(word in self._unit.files.text(path).data[start:end] for path, start, end in ranges)

    def _is_reached(self, use: Use) -> bool:
        return self._reached is None or use.user in self._reached or use.user not in self._module.functions

    @cached_property
    def _reached(self) -> set[str] | None:
        """What the kernels call; drivers drop the rest. None for a file without kernels."""
        kernels = [name for name, each in self._module.functions.items() if is_opencl_kernel(self._module, each)]
        bodies = [name for name in self._module.functions if name.startswith(BODY_PREFIX)]
        return CallGraph(self._module).reached_from(kernels + bodies) if kernels else None

    def _compare(self, symbol: str, expected: FunctionType | None, authority: str) -> None:
        for use, actual in self._types(symbol) if expected else ():
            if expected and not expected.fits(actual):
                message = (
                    f"`{spelled(symbol)}` is called as `{actual}`, but {authority} as `{expected}`: it links in "
                    "silence, and the call is undefined. Give the call and the declaration that type"
                )
                self.facts.mistyped.append(Problem(use.span, message))

    def _types(self, symbol: str) -> Iterator[tuple[Use, FunctionType]]:
        declared = self._declared_type(symbol)
        return ((use, actual) for use in self._uses[symbol] if (actual := use.type or declared))

    def _complain(self, problems: list[Problem], symbol: str, message: str) -> Origin:
        problems += [Problem(span, message) for span in dict.fromkeys(use.span for use in self._uses[symbol])]
        return Origin.NOWHERE

    def _judge_libraries(self, used: list[str]) -> None:
        libraries, start = self._libraries, self._unit.start
        self.facts.unusable_libraries += [Problem(start, message) for message in libraries.unreadable]
        for library in () if libraries.usable else libraries.misfits:
            supplied = next((symbol for symbol in used if library.exports(symbol)), None)
            if supplied or self._is_opencl:
                message = (
                    f"`{title_of(library.path)}` has {pointer_bits(library.data_layout, library.triple)}-bit pointers "
                    f"and this module {libraries.bits}-bit ones, so they link into wrong code. "
                    f"Give a {libraries.bits}-bit library too"
                )
                self.facts.unusable_libraries.append(
                    Problem(self._uses[supplied][0].span if supplied else start, message)
                )
