"""Takes out of attributes what a layout cannot hold, and keeps count of it."""

from collections import Counter
from typing import Any

from kernel_lsp.frontends.mlir.layouts import Layout
from kernel_lsp.frontends.mlir.model import Attribute
from kernel_lsp.frontends.mlir.schema import SCHEMA

_NO_FILE = Attribute("di_file", {"name": "", "directory": ""})


class Narrower:
    def __init__(self, layout: Layout, losses: Counter[str]) -> None:
        self._layout, self._losses = layout, losses
        self._done: dict[Attribute, Attribute | None] = {}
        self._is_for_19 = "isRecSelf" not in layout.holds["di_subprogram"]

    def narrowed(self, value: Any) -> Any:
        """`value` itself if all of it fits, and None if nothing can stand for it."""
        if type(value) is tuple:
            items = tuple([kept for item in value if (kept := self.narrowed(item)) is not None])
            return value if items == value else items
        if type(value) is not Attribute:
            return value
        if value not in self._done:
            fields = self._fields(value)
            is_whole = fields == value.fields
            self._done[value] = value if is_whole else None if fields is None else Attribute(value.kind, fields)
        return self._done[value]

    def _fields(self, attribute: Attribute) -> dict[str, Any] | None:
        kind = attribute.kind
        if kind == "file" and len(numbers := attribute.get("numbers")) != 2 and not self._layout.has_ranges:
            self._losses["the end of a location's range"] += len(numbers) > 2
            return attribute.fields | {"numbers": (*numbers, 0, 0)[:2]}
        if kind not in SCHEMA:
            return {
                name: kept for name, value in attribute.fields.items() if (kept := self.narrowed(value)) is not None
            }
        held = self._layout.holds.get(kind)
        if held is None or (attribute.get("isRecSelf") and "recId" not in held):
            self._losses[f"`{kind}`" if held is None else f"a reference of a `{kind}` to itself"] += 1
            return None
        fields = {}
        for name, value in attribute.fields.items():
            field = SCHEMA[kind][name]
            kept = self.narrowed(value) if name in held else None
            if kept is not None and kept != ():
                fields[name] = kept
            elif field.is_required:
                self._losses[f"a `{kind}` that depends on what is lost"] += 1
                return None
            elif name not in ("recId", "isRecSelf"):
                self._losses[f"`{name}` of `{kind}`"] += 1
        return self._for_19(kind, fields) if self._is_for_19 else fields

    def _for_19(self, kind: str, fields: dict[str, Any]) -> dict[str, Any]:
        if kind == "di_composite_type" and "recId" in fields and "tag" not in fields:
            return fields | {"tag": 0}
        if kind == "di_subprogram" and not ("scope" in fields and "file" in fields):
            self._losses["the absence of a subprogram's `scope` or `file`"] += 1
            file = fields.get("file", _NO_FILE)
            return {"scope": file, "file": file} | fields
        return fields
