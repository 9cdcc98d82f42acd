"""Hovers: an attribute in words."""

from collections.abc import Iterator

from kernel_lsp.areas.debuginfo import loops
from kernel_lsp.areas.debuginfo.facts import is_definition, title
from kernel_lsp.areas.debuginfo.scopes import Placed, Placer, source_line
from kernel_lsp.frontends.mlir.enumerations import ENCODINGS, LANGUAGES, TAGS
from kernel_lsp.frontends.mlir.model import LOCATIONS, Attribute, Integer
from kernel_lsp.frontends.mlir.printer import operation_text
from kernel_lsp.frontends.mlir.schema import SCHEMA, TYPES
from kernel_lsp.model.markdown import code, sentence

_LONGEST_CHAIN = 20
_DEEPEST_TYPE = 6
_DERIVED = {
    "pointer": "{} *",
    "reference": "{} &",
    "rvalue_reference": "{} &&",
    "const": "{} const",
    "volatile": "{} volatile",
    "restrict": "{} restrict",
    "atomic": "_Atomic({})",
}
_STEPS = {
    "DW_OP_deref": "load what it points to",
    "DW_OP_plus_uconst": "add {0}",
    "DW_OP_constu": "push {0}",
    "DW_OP_stack_value": "the result is the variable's value, not its address",
    "DW_OP_LLVM_fragment": "this is only a part of the variable: {1} bits from bit {0}",
    "DW_OP_LLVM_convert": "convert to {0} bits",
    "DW_OP_LLVM_arg": "push operand {0}",
}


def attribute_hover(attribute: Attribute) -> str | None:
    if attribute.kind in LOCATIONS:
        return location_hover(attribute, None)
    if attribute.kind.startswith("loop_"):
        return "**Loop annotation**\n\n" + loops.explained(list(loops.entries(attribute)))
    if attribute.kind not in SCHEMA:
        return None
    if attribute.is_reference:
        return "A reference to the enclosing type or subprogram that has this `recId`."
    heading = sentence(title(attribute).removeprefix("the "))
    return "\n\n".join([f"**{heading}**", *filter(None, _paragraphs(attribute))])


def _paragraphs(attribute: Attribute) -> Iterator[str]:
    kind, get = attribute.kind, attribute.get
    if kind == "di_subprogram":
        yield ("The definition" if is_definition(attribute) else "A declaration") + " of a function."
    elif kind == "di_local_variable" and get("arg"):
        yield f"Argument {get('arg')} of its function."
    elif kind == "di_compile_unit":
        language = (LANGUAGES.spell(get("sourceLanguage", 0)) or "").removeprefix("DW_LANG_").replace("_plus", "+")
        yield f"Language {code(language)}, {'' if get('isOptimized') else 'not '}optimized."
    elif kind == "di_file":
        yield f"In the folder {code(get('directory'))}."
    elif kind == "di_global_variable_expression":
        yield f"Ties {sentence(title(get('var')))} to a global's address."
    elif kind == "di_imported_entity":
        yield f"Makes {sentence(title(get('entity')))} visible in its scope, as `using` does."
    elif kind == "di_expression":
        yield "\n".join(map(_step, get("operations", ()))) or "Empty: the operand is used as it is."
    elif kind == "di_subrange":
        yield f"One dimension of an array: {code(_dimension(attribute))}."
    if described := attribute if kind in TYPES.members else get("type"):
        encoding = (ENCODINGS.spell(described.get("encoding", 0)) or "").removeprefix("DW_ATE_").replace("_", " ")
        size = described.get("sizeInBits") and f"{described.get('sizeInBits')} bits"
        yield ", ".join(filter(None, [f"Type {code(type_name(described))}", size, encoding])) + "."
    if get("file"):
        yield "At " + code(":".join(map(str, filter(None, (get("file").get("name"), get("line"), get("column"))))))
    if get("scope"):
        yield f"Scope: {_scope_chain(get('scope'))}"


def _step(element: Attribute) -> str:
    text, arguments = operation_text(element), element.get("arguments", ())
    words = _STEPS.get(text.partition("(")[0], "").format(*arguments, "?", "?")
    return f"- {code(text)}" + (f": {words}" if words else "")


def _dimension(subrange: Attribute) -> str:
    count = subrange.get("count")
    return f"[{count.value if isinstance(count, Integer) else ''}]"


def type_name(described: Attribute | None, depth: int = 0) -> str:
    if described is None or described.kind == "di_null_type":
        return "void"
    if depth > _DEEPEST_TYPE or described.is_reference:
        return "…"
    get = described.get
    if described.kind == "di_subroutine_type":
        result, *parameters = [type_name(each, depth + 2) for each in get("types", (None,))[:_LONGEST_CHAIN]]
        return f"{result} ({', '.join(parameters)})"
    tag = (TAGS.spell(get("tag", 0)) or "").removeprefix("DW_TAG_").removesuffix("_type")
    if tag == "array":
        return type_name(get("baseType"), depth + 1) + "".join(map(_dimension, get("elements", ())))
    if tag in _DERIVED or tag in ("member", "inheritance"):
        return _DERIVED.get(tag, "{}").format(type_name(get("baseType"), depth + 1))
    return str(get("name") or f"unnamed {tag}")


def _scope_chain(scope: Attribute | None) -> str:
    names: list[str] = []
    while scope and len(names) < _LONGEST_CHAIN:
        line = f" at line {scope.get('line')}" if scope.kind == "di_lexical_block" and scope.get("line") else ""
        names.append(sentence(title(scope)) + line)
        scope = scope.get("scope")
    return " → ".join(names)


def location_hover(location: Attribute, subprogram: Attribute | None) -> str:
    line = source_line(location)
    lines = [f"**Location** {code(line)}" if line else "**Location** with no line: export gives it none."]
    placed: Placed | None = Placer().place(location, subprogram)
    scopes = placed.chain[:_LONGEST_CHAIN] if placed else []
    lines += [f"{'Inlined into' if number else 'Scope'}: {_scope_chain(scope)}" for number, scope in enumerate(scopes)]
    return "\n\n".join(lines)
