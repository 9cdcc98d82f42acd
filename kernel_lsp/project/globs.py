"""File patterns, written as in `.gitignore`."""

import os
import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, Self

from kernel_lsp.model.paths import relative_name

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


def is_within(path: str, folder: str) -> bool:
    """Both are absolute and normalized."""
    return path == folder or path.startswith(os.path.join(folder, ""))


class Globs(NamedTuple):
    base: str
    patterns: tuple[str, ...]

    @classmethod
    def checked(cls, base: str, patterns: tuple[str, ...]) -> Self:
        """Raises ValueError for a malformed pattern."""
        patterns = tuple(pattern[1:] if pattern.startswith("./") else pattern for pattern in patterns)
        try:
            _compiled(patterns)
        except re.error as error:
            raise ValueError(error) from None
        return cls(base, patterns)

    def match(self, path: str, *, is_folder: bool = False) -> bool:
        """Of a file outside `base`, only the name counts."""
        if not self.patterns or path == self.base:
            return False
        name = relative_name(path, self.base) if is_within(path, self.base) else os.path.basename(path)
        return _compiled(self.patterns).match_file(name + "/" * is_folder)


@lru_cache(maxsize=256)
def _compiled(patterns: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(patterns)
