"""The code actions on a parameter."""

from collections.abc import Iterator

from kernel_lsp.areas.jit import edits
from kernel_lsp.areas.jit.analysis import matcher_for, scan_of
from kernel_lsp.areas.jit.layout import Layout, agreed_indexes, layout_from_source
from kernel_lsp.areas.jit.sites import Declaration
from kernel_lsp.areas.jit.targets import requests_of
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.model.features import Answer, Query, QueryKind
from kernel_lsp.model.finding import Edit, Fix
from kernel_lsp.model.span import Span


def answer(unit: Unit, query: Query) -> Answer:
    is_asked = query.kind is QueryKind.ACTIONS and unit.language.is_c_family
    return Answer(fixes=tuple(_actions(unit, query.span)) if is_asked else ())


def _layouts(unit: Unit, declaration: Declaration) -> list[Layout]:
    """Of each instantiation, where the source alone does not tell."""
    from_source = layout_from_source(declaration)
    if from_source.is_complete:
        return [from_source]
    compiled = unit.ir(Side.DEVICE if declaration.is_kernel or declaration.is_device_only else Side.HOST)
    if compiled.module is None or not compiled.types_intact:
        return [from_source]
    matcher = matcher_for(unit, compiled.module, [declaration])
    functions = (function for function in compiled.module.functions.values() if function.is_definition)
    found = [matcher.layout_of(function, declaration) for function in functions if matcher.declaration_of(function)]
    return found or [from_source]


def _actions(unit: Unit, at: Span) -> Iterator[Fix]:
    scan = scan_of(unit)
    declaration = scan.function_at(at) if scan else None
    if declaration is None or not any(parameter.span.touches(at) for parameter in declaration.parameters):
        return
    layouts = _layouts(unit, declaration)
    layout = layouts[0]
    number = next((number for number, each in enumerate(layout.parameters) if each.span.touches(at)), None)
    if number is None:
        return
    label = layout.label(number)
    removals = _removals(unit, declaration, layout, number)
    if removals:
        if all(removals):
            yield Fix(f"Stop specializing `{label}`", tuple(filter(None, removals)))
    elif not (declaration.is_device_only and not declaration.is_lambda) and (
        indexes := agreed_indexes(layouts, number)
    ):
        items = ", ".join(edits.named(label, index) for index in indexes)
        if edit := edits.add_items(unit.source, declaration, items):
            yield Fix(f"Specialize `{label}` with Proteus", (edit,))


def _removals(unit: Unit, declaration: Declaration, layout: Layout, parameter: int) -> list[Edit | None]:
    removals = [edits.remove_call(unit.source, call) for call in declaration.calls if call.parameter == parameter]
    indexes = layout.indexes_of(parameter)
    for attribute in declaration.jit_attributes:
        items = [
            each.item for each in requests_of((attribute,), [], layout) if each.item and each.written_index in indexes
        ]
        if attribute.span.path != unit.path:
            removals += [None] * len(items)
        elif items and len(items) == len(attribute.items):
            removals.append(edits.remove_item(unit.source, attribute._replace(items=(items[0],)), items[0]))
        else:
            removals += [edits.remove_item(unit.source, attribute, item) for item in items]
    return removals
