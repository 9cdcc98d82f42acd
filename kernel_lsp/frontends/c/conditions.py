"""Reads `#if` conditions, to tell which flags would enable a piece of code.

A condition is kept in disjunctive normal form. An *atom* tests one macro: whether it is defined, or how it compares
with a number. A condition that has another form, or that tests a compiler's macro, is assumed to hold.
"""

import operator
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

from kernel_lsp.frontends.c.lexer import DIRECTIVE, MACRO_DEFINITION, code_of
from kernel_lsp.model.text import decode

_MOST_ALTERNATIVES = 16
_DEEPEST = 32
_DEFINED, _UNDEFINED = "defined", "undefined"
_COMPARE = {"==": operator.eq, "!=": operator.ne, ">": operator.gt, "<=": operator.le, "<": operator.lt}
_COMPARE[">="] = operator.ge
_OPPOSITE = {"==": "!=", ">": "<=", "<": ">=", _DEFINED: _UNDEFINED}
_OPPOSITE |= {second: first for first, second in _OPPOSITE.items()}
_ATOM = re.compile(r"(!?)\s*(defined\b)?[\s(]*([A-Za-z_]\w*|\d+)[\s)]*(?:(==|!=|[<>]=?)\s*(\d{1,18})[uUlL]*)?")
# The compiler, a platform or a library decides these.
_NOT_THE_PROJECTS = re.compile(r"_[_A-Z]\w*|cl_khr_\w+|CL_VERSION_\w+|CUDA(RT)?_VERSION|HIP_VERSION\w*|true")


class Atom(NamedTuple):
    name: str
    test: str
    value: int = 0

    @property
    def opposite(self) -> "Atom":
        return self._replace(test=_OPPOSITE[self.test])


Condition = tuple[tuple[Atom, ...], ...]
"""Alternatives, each of atoms that must all hold."""

_OPAQUE: Condition = ((Atom("__opaque", _DEFINED),),)


class Conditionals:
    """The `#if` groups and the `#define`s of one text."""

    def __init__(self, data: bytes) -> None:
        self._starts = [0]
        self._conditions: list[tuple[Condition, ...]] = [()]
        self._tests: list[tuple[tuple[str, ...], ...]] = [()]
        self.tests: list[str] = []
        """The text of each condition."""
        self.definitions: list[tuple[str, str, int]] = []
        groups: list[list[Condition]] = []
        texts: list[list[str]] = []
        for found in DIRECTIVE.finditer(code_of(data)):
            word, rest = decode(found[1]), found[2]
            if word == "define" and (defined := MACRO_DEFINITION.match(rest)):
                self.definitions.append((decode(defined[1]), decode(defined[2]).strip(), found.start()))
                continue
            if word in ("if", "ifdef", "ifndef"):
                groups.append([_read(word, rest)])
                texts.append([])
            elif groups and word.startswith("el"):
                groups[-1][-1] = _negated(groups[-1][-1])
                groups[-1].append(((),) if word == "else" else _read(word[2:], rest))
                del groups[-1][:-_DEEPEST]
            elif groups and word == "endif":
                groups.pop()
                texts.pop()
            else:
                continue
            if word not in ("else", "endif"):
                self.tests.append(" ".join(decode(rest).split()))
                texts[-1] = [*texts[-1][-_DEEPEST:], self.tests[-1]]
            self._tests.append(tuple(map(tuple, texts[:_DEEPEST])))
            self._starts.append(found.end())
            self._conditions.append(tuple(condition for group in groups[:_DEEPEST] for condition in group))

    def at(self, offset: int) -> tuple[Condition, ...]:
        return self._conditions[bisect_right(self._starts, offset) - 1]

    @property
    def regions(self) -> list[tuple[int, int, tuple[Condition, ...]]]:
        """The stretches of text between conditional directives, where a condition is in force."""
        return [each for each in zip(self._starts, self._starts[1:], self._conditions, strict=False) if each[2]]

    def tests_at(self, offset: int) -> tuple[str, ...]:
        """The texts of the conditions around a place, with those of the branches before its own."""
        return sum(self.groups_at(offset), ())

    def groups_at(self, offset: int) -> tuple[tuple[str, ...], ...]:
        """Like `tests_at`, with a tuple for each enclosing `#if`, the outermost first."""
        return self._tests[bisect_right(self._starts, offset) - 1]

    def tests_within(self, start: int, end: int) -> set[str]:
        first, last = bisect_right(self._starts, start) - 1, bisect_right(self._starts, end - 1)
        return {test for groups in self._tests[first:last] for tests in groups for test in tests}


conditionals_of = lru_cache(maxsize=128)(Conditionals)


def is_the_projects(name: str) -> bool:
    return not (name.isdigit() or _NOT_THE_PROJECTS.fullmatch(name))


def _read(word: str, rest: bytes) -> Condition:
    text = re.sub(r"\\\r?\n", " ", decode(rest)).strip()
    text = {"ifdef": "defined ", "ifndef": "!defined "}.get(word, "") + text
    if len(text) > 1000 or re.search(r"!\s*\(|\([^()]*\|\|.*&&|&&.*\([^()]*\|\|", text):
        return _OPAQUE
    return tuple(tuple(map(_atom, each.split("&&"))) for each in text.split("||"))[:_MOST_ALTERNATIVES]


def _atom(text: str) -> Atom:
    found = _ATOM.fullmatch(text.strip("() \t"))
    if found is None:
        return _OPAQUE[0][0]
    name = "0" if found[3] == "false" else found[3]
    atom = Atom(name, _DEFINED) if found[2] else Atom(name, found[4] or "!=", int(found[5] or 0))
    return atom.opposite if found[1] else atom


def _negated(condition: Condition) -> Condition:
    return tuple(islice(product(*([atom.opposite for atom in each] for each in condition)), _MOST_ALTERNATIVES))


class Macros:
    """The macros of a translation unit, as far as its flags and its own files tell."""

    def __init__(self, flags: Iterable[str], texts: Iterable[bytes]) -> None:
        self.given: dict[str, str | None] = {}
        for flag in flags:
            if flag.startswith(("-D", "-U")):
                name, equals, value = flag[2:].partition("=")
                self.given[name] = None if flag[1] == "U" else value if equals else "1"
        self._definitions: dict[str, list[tuple[str, tuple[Condition, ...]]]] = defaultdict(list)
        for conditionals in map(conditionals_of, texts):
            for name, value, offset in conditionals.definitions:
                self._definitions[name].append((value, conditionals.at(offset)))
        self._values: dict[str, str | None] = {}
        self._depth = 0

    def switches(self, conditions: Iterable[Condition]) -> tuple[str, ...] | None:
        """The flags that make all conditions hold. Empty if they hold already, None if none can, as under `#if 0`."""
        flags: dict[str, str] = {}
        for condition in conditions:
            failing = [[atom for atom in each if not self._may_hold(atom)] for each in condition]
            possible = [atoms for atoms in failing if not any(atom.name.isdigit() for atom in atoms)]
            if not possible:
                return None
            flags |= {atom.name: _flag(atom) for atom in min(possible, key=len)}
        return tuple(flags.values())

    def missed_by(self, conditions: Sequence[Condition]) -> list[str]:
        """If the conditions hold: for each alternative of the innermost, an undefined macro that makes it hold."""
        ways = conditions[-1] if conditions and self.switches(conditions) == () else ()
        names = ([each.name for each in atoms if each.test == _UNDEFINED] for atoms in ways)
        return [each[0] for each in names if each and all(self.value(name) is None for name in each)]

    def value(self, name: str) -> str | None:
        if name not in self._values:
            # While its own `#ifndef` is weighed, a macro is what the flags say.
            self._values[name] = self.given.get(name)
            self._depth += 1
            definitions = self._definitions.get(name, ()) if self._depth < _DEEPEST else ()
            live = {value for value, conditions in definitions if self.switches(conditions) == ()}
            self._depth -= 1
            if live:
                self._values[name] = live.pop() if len(live) == 1 else "either"
        return self._values[name]

    def is_fixed(self, name: str) -> bool:
        """Whether the text defines it whatever the flags say."""
        tests = (
            {atom.name for each in conditions for atoms in each for atom in atoms}
            for _, conditions in self._definitions.get(name, ())
            if self.switches(conditions) == ()
        )
        return any(name not in names for names in tests) and self.value(name) is not None

    def _may_hold(self, atom: Atom) -> bool:
        if not (atom.name.isdigit() or is_the_projects(atom.name)):
            return True
        if atom.test == _UNDEFINED:
            # An include guard, or a default: the text defines it only after the test.
            return self.given.get(atom.name) is None
        value = atom.name if atom.name.isdigit() else self.value(atom.name)
        if atom.test == _DEFINED:
            return value is not None
        number = "0" if value is None else value.strip("()")
        return not (number.isdecimal() and len(number) < 19) or bool(_COMPARE[atom.test](int(number), atom.value))


def _flag(atom: Atom) -> str:
    if atom.test in (_DEFINED, _UNDEFINED):
        return f"-{'D' if atom.test == _DEFINED else 'U'}{atom.name}"
    value = atom.value + {"!=": -1 if atom.value else 1, ">": 1, "<": -1}.get(atom.test, 0)
    return f"-D{atom.name}" if (atom.test, value) == ("!=", 1) else f"-D{atom.name}={value}"


def macro_of(flag: str) -> str:
    return flag[2:].partition("=")[0]
