"""Where export puts an operation: the scope and the inlining chain that its location becomes."""

from dataclasses import dataclass

from kernel_lsp.frontends.mlir.model import Attribute
from kernel_lsp.frontends.mlir.schema import LOCAL_SCOPES

_LOCAL = LOCAL_SCOPES.members


@dataclass(slots=True, eq=False)
class Placed:
    """A `DILocation`, less its line."""

    scope: Attribute
    inlined_at: "Placed | None" = None

    @property
    def chain(self) -> list[Attribute]:
        """The scopes, from this one to the outermost caller's."""
        scopes, placed = [self.scope], self.inlined_at
        while placed:
            scopes.append(placed.scope)
            placed = placed.inlined_at
        return scopes


class Placer:
    def __init__(self) -> None:
        self._known: dict[tuple[Attribute, Attribute | None, Placed | None], Placed | None] = {}

    def place(self, location: Attribute, scope: Attribute | None, caller: Placed | None = None) -> Placed | None:
        """None if export gives the operation no location."""
        kind = location.kind
        if kind == "fused" and len(parts := location.get("children")) == 1 and parts[0].kind == "file":
            kind, scope = "file", _scope_in(location) or scope
        if kind == "file":
            return Placed(scope, caller) if scope else None
        # Locations share their parts, so walking them as trees could take any time.
        key = location, scope, caller
        if key not in self._known:
            self._known[key] = self._compound(location, scope, caller)
        return self._known[key]

    def _compound(self, location: Attribute, scope: Attribute | None, caller: Placed | None) -> Placed | None:
        kind, get = location.kind, location.get
        if kind == "fused":
            scope = _scope_in(location) or scope
            parts = [self.place(child, scope, caller) for child in get("children")]
            return None if None in parts else parts[0]
        if kind == "name":
            return self.place(get("child"), scope, caller)
        if kind == "callsite":
            site = self.place(get("caller"), scope, caller) or caller
            return (self.place(get("callee"), None, site) or site) if site else None
        return None


def _scope_in(location: Attribute) -> Attribute | None:
    metadata = location.get("metadata")
    return metadata if type(metadata) is Attribute and metadata.kind in _LOCAL else None


def parts_of(location: Attribute, walked: set[Attribute] | None = None) -> list[Attribute]:
    """A location and all those inside it, each before its own parts. Leaves out those in `walked`, and adds to it."""
    found, waiting, walked = [], [location], set() if walked is None else walked
    while waiting:
        if (part := waiting.pop()) not in walked:
            walked.add(part)
            found.append(part)
            if part.kind != "file":
                waiting += reversed([each for each in part.children() if each is not part.get("metadata")])
    return found


def scopes_in(location: Attribute, walked: set[Attribute]) -> list[Attribute]:
    """The scopes that a location and its parts name."""
    parts = location.get("children", ())
    is_simple = len(parts) == 1 and parts[0].kind == "file"
    return list(filter(None, map(_scope_in, (location,) if is_simple else parts_of(location, walked))))


def attached_subprogram(location: Attribute) -> Attribute | None:
    return _subprogram_in(location) or next(filter(None, map(_subprogram_in, parts_of(location))), None)


def _subprogram_in(location: Attribute) -> Attribute | None:
    metadata = location.get("metadata")
    return metadata if type(metadata) is Attribute and metadata.kind == "di_subprogram" else None


def source_line(location: Attribute) -> str | None:
    file = next((part for part in parts_of(location) if part.kind == "file" and part.get("name")), None)
    return ":".join(map(str, (file.get("name"), *file.get("numbers")[:2]))) if file else None
