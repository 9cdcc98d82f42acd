"""A text that is derived from a file, such as a string's value, with the origin of each character.

A *blank* is a part that is filled in at run time, such as a format field.
"""

from collections.abc import Iterable
from typing import NamedTuple

BLANK_PREFIX = "BLANK_"


class Origin(NamedTuple):
    """Offsets in the file's text: of the character, its escape, or the whole blank that it is a part of."""

    start: int
    end: int
    quote: str = ""
    """What closes the literal. Empty for a blank, whose text cannot be edited."""


class MappedText(NamedTuple):
    text: str = ""
    origins: tuple[Origin, ...] = ()
    blanks: tuple[str, ...] = ()
    """The names that stand in the text for what is not known."""

    @classmethod
    def at(cls, text: str, origin: Origin) -> "MappedText":
        return cls(text, (origin._replace(quote=""),) * len(text))

    @classmethod
    def blank(cls, name: str, origin: Origin) -> "MappedText":
        """It reads as a macro that nothing defines, so that its value is guessed like any other."""
        macro = BLANK_PREFIX + "".join(each if each.isascii() and each.isalnum() else "_" for each in name[:24]).upper()
        return cls.at(macro, origin)._replace(blanks=(macro,))

    def part(self, start: int, end: int | None = None) -> "MappedText":
        text = self.text[start:end]
        return MappedText(text, self.origins[start:end], tuple(each for each in self.blanks if each in text))

    def origin_of(self, start: int, end: int) -> Origin:
        return Origin(self.origins[start].start, max(self.origins[start].end, self.origins[end - 1].end))


def joined(parts: Iterable[MappedText]) -> MappedText:
    parts = list(parts)
    origins = tuple(origin for part in parts for origin in part.origins)
    return MappedText(
        "".join(part.text for part in parts), origins, tuple(name for part in parts for name in part.blanks)
    )
