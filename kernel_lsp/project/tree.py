"""An index of the source files under a folder, which all files of a batch share.

A *question* is one query over a tree: which files have some name, or mention some word. It is encoded like a path, so
that it is one input of a report, instead of the thousands of files that were read to answer it.
"""

import os
from collections import deque
from contextlib import suppress
from enum import StrEnum
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from kernel_lsp.model.digest import digest
from kernel_lsp.model.errors import UserError
from kernel_lsp.project.disk import MEGABYTE, read_bytes, version_of
from kernel_lsp.project.listing import listing

MOST_FOLDERS = 1000
MOST_FILES = 3000
LARGEST_NEIGHBOUR = 4 * MEGABYTE
_MARK = "\0"
"""No path holds it."""


class Question(StrEnum):
    NAMED = "named"
    MENTIONING = "mentioning"
    FIRST_TWO = "first-two"


class Answer(NamedTuple):
    paths: tuple[str, ...]
    key: str
    fingerprint: str


class Tree:
    """The files under `top`, listed once and breadth first. Past the limits, the deepest are left out."""

    def __init__(self, top: str) -> None:
        self.top = top
        self.paths: list[str] = []
        waiting, listed = deque([top]), 0
        while waiting and listed < MOST_FOLDERS and len(self.paths) < MOST_FILES:
            folder, listed = waiting.popleft(), listed + 1
            for name in listing(os.path.join(folder, "")):
                (waiting if name.endswith(os.sep) else self.paths).append(os.path.join(folder, name.rstrip(os.sep)))
        self.is_whole = not waiting
        self._answers: dict[tuple[Question, str], Answer] = {}

    def answer(self, question: Question, word: str) -> Answer:
        if (question, word) not in self._answers:
            if question is Question.NAMED:
                paths = tuple(self._by_name.get(word, ()))
            elif question is Question.MENTIONING:
                paths = tuple(path for path in self.paths if _mentions(path, word))
            else:
                paths = tuple(self.paths[:2])
            key = _MARK.join((self.top, question, word))
            self._answers[question, word] = Answer(paths, key, digest(ascii((paths, self.is_whole)).encode()))
        return self._answers[question, word]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in self.paths:
            by_name.setdefault(os.path.basename(path), []).append(path)
        return by_name


class Trees:
    """A cache of trees for one check or one batch."""

    def __init__(self) -> None:
        self.under = cache(Tree)

    def fingerprint(self, key: str) -> str:
        top, question, word = key.split(_MARK)
        return self.under(top).answer(Question(question), word).fingerprint


def is_question(key: str) -> bool:
    return _MARK in key


def _mentions(path: str, word: str) -> bool:
    with suppress(OSError, UserError):
        return _version_mentions(path, word, *version_of(os.stat(path)))
    return False


@lru_cache(maxsize=32768)
def _version_mentions(path: str, word: str, *_stamps: int) -> bool:
    return os.fsencode(word) in read_bytes(path, LARGEST_NEIGHBOUR)
