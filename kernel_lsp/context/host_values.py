"""The numbers that a host program writes into its build options, as in `sprintf(options, "-DTILE=%d", TILE)`."""

import re
from collections.abc import Iterator
from enum import Enum
from functools import cache, cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from kernel_lsp.context.conditions import Macros, conditionals_of
from kernel_lsp.context.neighbours import Neighbours
from kernel_lsp.frontends.c.includes import includes_of
from kernel_lsp.frontends.c.lexer import NOT_CODE, code_of, uncommented
from kernel_lsp.model.text import decode

_MOST_HEADERS = 24
_MOST_PLACES = 4
_MOST_STEPS = 32
_LONGEST_CALL = 2000
_STRING = rb'"(?:\\.|[^"\\\r\n])*"'
_STRINGS = re.compile(rb"%b(?:\s*%b)*" % (_STRING, _STRING))
_OPTION = rb"(?:(?<![\w-])-D ?(\w+)=|#define +(\w+) +)"
_PLACEHOLDER = rb"%[-+ #0-9.]*[hlzjtL]*[a-zA-Z]|\{(?::[^{}]{0,8})?\}"
_IN_A_FORMAT = re.compile(rb"%%%%|%b?(%b)([\w.]*)" % (_OPTION, _PLACEHOLDER))
_AT_THE_END = re.compile(_OPTION + rb"\Z")
_JOINED = re.compile(rb"\s*(?:\)\s*)?(?:<<|\+)|\s*(?=\w+\s*\()")
_SEPARATOR = re.compile(rb"<<|[(),;+]")
_CONVERSION = re.compile(
    r"\b(?:\w+::)*(?:\w*(?i:to_?str(?:ing)?|stringi[fz]\w*)|_*X?STR_*|QUOTE|string|\w+_cast)\s*(?:<[\w\s:]*>)?\s*(?=\()"
    r"|\((?:std::)?(?:unsigned|size_t|u?int|long)[\w ]*\)"
)
_NUMBER = re.compile(r"(0[xX][\da-fA-F]+|\d+\.?\d*(?:[eE][-+]?\d+)?|\.\d+(?:[eE][-+]?\d+)?)[uUlLfF]*")
_NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*")
_OPERAND = r"[(-]*0\)*"
_ARITHMETIC = re.compile(rf"{_OPERAND}(?:(?:[-+*/%<>?:]|[<>=!]=|<<|>>){_OPERAND}){{0,40}}")
_NEEDLESS = re.compile(r"\(([\w.]+)\)|\((\([^()]*\))\)")
_INTEGERS = rb"(?:cl_)?u?(?:int|long|short)|unsigned|s?size_t|u?int\d+_t"
_REALS = rb"(?:cl_)?(?:float|double)"
_TYPED = re.compile(rb"\b(%b|%b|auto)(?:\s+const)?[\s&]+\Z" % (_INTEGERS, _REALS))
_ENDS_A_NAME = re.compile(rb"\s*[=;,){]")
_ASSIGNED = re.compile(rb"\s*=(?!=)([^;,{}]+)[;,}]")
_CHANGES_BEFORE = re.compile(rb"(?:[^\w&)\s]\s*&|>>|\+\+|--)\s*\Z")
_CHANGES_AFTER = re.compile(rb"\s*(?:\+\+|--|(?:[-+*/%&|^]|<<|>>)=)")


class Kind(Enum):
    """Of a number that is only known when the program runs. The value is the one that it is checked with."""

    INTEGER = "16"
    REAL = "1.5f"


_KIND_OF_LETTER = dict.fromkeys("diu", Kind.INTEGER) | dict.fromkeys("feg", Kind.REAL)


class Passed(NamedTuple):
    value: str | None
    kind: Kind | None


def passed_by(near: Neighbours, host: str, name: str) -> Passed:
    """The first place that gives a value counts."""
    constants, kind = _Constants(near, host), None
    places = (each for each in _options(near.data(host)) if each[0] == name)
    for _, expression, placeholder in islice(places, _MOST_PLACES):
        plain = _CONVERSION.sub("", expression).strip()
        kind = _KIND_OF_LETTER.get(placeholder[-1:]) or constants.kind(plain)
        if value := constants.value(plain):
            return Passed(value, kind)
    return Passed(None, kind)


@lru_cache(maxsize=64)
def _options(data: bytes) -> list[tuple[str, str, str]]:
    """Each macro, the expression that gives its value, and the placeholder that stands for it, if there is one."""
    text, code, done, options = uncommented(data), code_of(data), 0, []
    for literal in NOT_CODE.finditer(text):
        strings = literal if literal["raw"] else _STRINGS.match(text, literal.start())
        if literal.start() < done or not strings:
            continue
        done, inside = strings.end(), literal["raw"] or strings[0][1:-1]
        if (last := _AT_THE_END.search(inside[-200:])) and (joined := _JOINED.match(text, done)):
            options.append((last[1] or last[2], next(_split(code, joined.end(), (b"<<", b"+", b",")), ""), b""))
        places = [found for found in _IN_A_FORMAT.finditer(inside) if found[3]]
        arguments = islice(_split(code, done, (b",",)), 1, None)
        for found, argument in zip(places, arguments, strict=False):
            if (found[1] or found[2]) and found[4] in (b"", b"f", b"u"):
                options.append((found[1] or found[2], argument, found[3]))
    return [(decode(name), expression, decode(placeholder)) for name, expression, placeholder in options]


def _split(code: bytes, start: int, separators: tuple[bytes, ...]) -> Iterator[str]:
    """The operands up to the end of the statement or of the enclosing call."""
    depth = 0
    for found in _SEPARATOR.finditer(code, start, start + _LONGEST_CALL):
        depth += (found[0] == b"(") - (found[0] == b")")
        is_last = depth < 0 or found[0] == b";"
        if is_last or (depth == 0 and found[0] in separators):
            yield decode(code[start : found.start()])
            start = found.end()
        if is_last:
            return


class _Constants:
    """What a host file and the project's headers that it includes say about their names."""

    def __init__(self, near: Neighbours, host: str) -> None:
        self._near, self._host = near, host
        self._definition = cache(self._find_definition)

    @cached_property
    def _texts(self) -> list[bytes]:
        paths = [self._host]
        for path in islice(paths, _MOST_HEADERS):
            included = (self._near.resolve(each.name, path) for each in includes_of(self._near.data(path)))
            paths += [each for each in dict.fromkeys(included) if each and each not in paths]
        return [self._near.data(path) for path in paths[:_MOST_HEADERS]]

    @cached_property
    def _code(self) -> bytes:
        return b"\n".join(map(code_of, self._texts))

    @cached_property
    def _macros(self) -> Macros:
        return Macros((), self._texts)

    def value(self, expression: str) -> str | None:
        """A number, or arithmetic on numbers."""
        for _ in range(_MOST_STEPS):
            name = _NAME.search(expression)
            if name is None:
                break
            if (definition := self._definition(name[0])) is None:
                return None
            expression = f"{expression[: name.start()]}({_CONVERSION.sub('', definition)}){expression[name.end() :]}"
        plain = _NUMBER.sub(r"\1", "".join(expression.split()))
        if not _ARITHMETIC.fullmatch(_NUMBER.sub("0", plain)) or plain.count("(") != plain.count(")"):
            return None
        plain = f"({plain})"
        while (shorter := _NEEDLESS.sub(r"\1\2", plain)) != plain:
            plain = shorter
        return plain

    def _find_definition(self, name: str) -> str | None:
        """Of a macro as it is with no flags, or of a variable that is set once."""
        definitions = {
            value
            for conditionals in map(conditionals_of, self._texts)
            for defined, value, offset in conditionals.definitions
            if defined == name and self._macros.switches(conditionals.at(offset)) == ()
        }
        if definitions:
            return definitions.pop() if len(definitions) == 1 else None
        uses = self._uses(name)
        assigned = [found[1] for _, after in uses if (found := _ASSIGNED.match(after))]
        declared = [before for before, after in uses if _TYPED.search(before) and _ENDS_A_NAME.match(after)]
        if len(assigned) != 1 or len(declared) != 1:
            return None
        is_initialized = any(before == declared[0] and _ASSIGNED.match(after) for before, after in uses)
        is_changed = any(_CHANGES_BEFORE.search(before) or _CHANGES_AFTER.match(after) for before, after in uses)
        is_constant = b"const" in re.split(rb"[;{}(,]", declared[0])[-1]
        return decode(assigned[0]) if is_initialized and (is_constant or not is_changed) else None

    def _uses(self, name: str) -> list[tuple[bytes, bytes]]:
        """The code before and after each."""
        code, word = self._code, re.escape(name).encode()
        places = (found.span() for found in re.finditer(rb"%b\b(?<!\w%b)" % (word, word), code))
        return [(code[max(start - 60, 0) : start], code[end : end + 200]) for start, end in places]

    def _types(self, name: str) -> set[bytes]:
        return {
            found[1]
            for before, after in self._uses(name)
            if _ENDS_A_NAME.match(after) and (found := _TYPED.search(before))
        }

    def kind(self, expression: str) -> Kind | None:
        names = [name for name in _NAME.findall(expression) if name != "this"]
        last = re.findall(r"[A-Za-z_]\w*", expression)[-1:] if len(names) == 1 else names
        types = [self._types(name) for name in last]
        for kind, pattern in ((Kind.INTEGER, _INTEGERS), (Kind.REAL, _REALS)):
            if types and all(each and all(re.fullmatch(pattern, one) for one in each) for each in types):
                return kind
        return None
