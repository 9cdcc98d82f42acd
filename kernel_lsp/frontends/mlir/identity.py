"""Finds out which attributes stored as text are copies of one another.

Each text entry spells out all that it refers to, and numbers its `distinct[N]` from 0. So an id says nothing across
entries, and its owner's name and place stand in for it.
"""

from collections.abc import Hashable
from typing import Any

from kernel_lsp.frontends.mlir.model import Attribute, Pool, reachable

_TELLING_FIELDS = ("name", "linkageName", "producer", "tag", "line", "sizeInBits", "isOptimized", "emissionKind")


class Identities:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._entries: set[Attribute] = set()

    def adopt(self, parsed: Attribute, entry: int, at: int) -> Attribute:
        """`parsed`, from a pool of its own, as an attribute of ours."""
        labels: dict[Attribute, Hashable] = {}
        for owner in reachable([parsed]):
            if owner.kind != "access_group" and not owner.is_reference:
                labels |= {owner.get(role): _label(owner, role) for role in ("id", "recId") if owner.get(role)}
        adopted: Attribute = self._copy(parsed, labels, entry, at, {})
        if adopted in self._entries and adopted.get("id"):
            # A writer stores each value once: two entries that look alike differ in their ids.
            adopted = self._pool.make(adopted.kind, adopted.fields | {"id": self._pool.distinct((entry, "id"))}, at)
        self._entries.add(adopted)
        return adopted

    def _copy(
        self, value: Any, labels: dict[Attribute, Hashable], entry: int, at: int, done: dict[Attribute, Attribute]
    ) -> Any:
        if type(value) is tuple:
            return tuple([self._copy(item, labels, entry, at, done) for item in value])
        if type(value) is not Attribute or value.kind == "unknown":
            return value
        if value.kind == "distinct":
            return self._pool.distinct(labels.get(value, (entry, value.get("identity"))), at)
        if value not in done:
            fields = {name: self._copy(item, labels, entry, at, done) for name, item in value.fields.items()}
            if value.is_reference:
                fields["isRecSelf"] = True
            done[value] = self._pool.make(value.kind, fields, at)
        return done[value]


def _label(owner: Attribute, role: str) -> Hashable:
    file, scope = owner.get("file"), owner.get("scope")
    place = tuple(file.fields.values()) if file else (), scope.get("name") if scope else None
    return (owner.kind, role, place, *map(owner.get, _TELLING_FIELDS))
