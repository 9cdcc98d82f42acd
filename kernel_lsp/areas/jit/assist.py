"""Completion inside an annotation, and the code actions on a parameter."""

import re
from collections.abc import Iterator

from kernel_lsp.areas.jit import edits
from kernel_lsp.areas.jit.analysis import matcher_for, scan_of
from kernel_lsp.areas.jit.constants import type_of
from kernel_lsp.areas.jit.layout import Layout, layout_from_source
from kernel_lsp.areas.jit.sites import Declaration
from kernel_lsp.areas.jit.targets import requests_of
from kernel_lsp.areas.jit.typing_help import TypedIndex, from_text, index_completion
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.model.features import Answer, Completion, Query, QueryKind
from kernel_lsp.model.finding import Edit, Fix
from kernel_lsp.model.span import Span


def answer(unit: Unit, query: Query) -> Answer:
    if not unit.language.is_c_family:
        return Answer()
    if query.kind is QueryKind.COMPLETION:
        found = from_text(unit.source, query.span)
        return Answer(completions=tuple(_indexes(unit, *found) if isinstance(found, TypedIndex) else found))
    return Answer(fixes=tuple(_actions(unit, query.span)) if query.kind is QueryKind.ACTIONS else ())


def _indexes(unit: Unit, unfinished: Span, word: Span) -> Iterator[Completion]:
    whole = unit.with_data(unit.source.edited([Edit(unfinished, re.sub(r"\S", " ", unit.source.slice(unfinished)))]))
    scan = scan_of(whole)
    owners = [
        each for each in (scan.declarations if scan else ()) for own in each.jit_attributes if own.span.touches(word)
    ]
    if not owners:
        return
    layouts = _layouts(whole, owners[0])
    taken = {item.value for attribute in owners[0].jit_attributes for item in attribute.items}
    for number, parameter in enumerate(layouts[0].parameters if layouts else ()):
        indexes = _agreed_indexes(layouts, number)
        if indexes and taken.isdisjoint(indexes):
            yield index_completion(layouts[0].label(number), indexes, parameter.type, word)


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


def _agreed_indexes(layouts: list[Layout], parameter: int) -> list[int]:
    """The indexes that specialize a parameter, if the short form can do so alike in every instantiation."""
    indexes = layouts[0].indexes_of(parameter)
    for layout in layouts:
        kinds = [type_of(slot.type) for slot in layout.slots if slot.parameter == parameter]
        if layout.indexes_of(parameter) != indexes or not all(kind and kind.is_scalar for kind in kinds):
            return []
    return indexes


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
        indexes := _agreed_indexes(layouts, number)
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
