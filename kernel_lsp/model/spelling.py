"""How near one name is to another."""


def distance(one: str, other: str) -> int:
    """The insertions, deletions, replacements and swaps of neighbours that turn one into the other."""
    before: list[int] = []
    last = list(range(len(other) + 1))
    for i, letter in enumerate(one, 1):
        row = [i]
        for j, counterpart in enumerate(other, 1):
            row.append(min(last[j] + 1, row[-1] + 1, last[j - 1] + (letter != counterpart)))
            if i > 1 and j > 1 and letter == other[j - 2] and counterpart == one[i - 2]:
                row[j] = min(row[j], before[j - 2] + 1)
        before, last = last, row
    return last[-1]


def matches_loosely(query: str, name: str) -> bool:
    """Whether `name` has the letters of `query` in order, in any case. LSP recommends this for searches."""
    letters = iter(name.casefold())
    return all(letter in letters for letter in query.casefold())
