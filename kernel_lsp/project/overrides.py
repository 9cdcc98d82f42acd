"""Writes the settings that give some files their own flags."""

import json
import re
from collections.abc import Iterable


def override(names: Iterable[str], flags: Iterable[str], table: str = "overrides") -> list[str]:
    """Lines of TOML. `names` are paths from the settings file, with forward slashes."""
    patterns = ("/" + re.sub(r"[*?\[\\]", r"\\\g<0>", name) for name in names)
    return [f"[[{table}]]", f"files = {toml_list(patterns)}", f"compile.flags = {toml_list(flags)}"]


def toml_list(items: Iterable[str]) -> str:
    return json.dumps(list(items), ensure_ascii=False)
