"""Turns settings files, editor settings and `--config` into `Settings`, keeping what is valid."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from kernel_lsp.model.errors import UserError
from kernel_lsp.project.disk import MEGABYTE, Disk
from kernel_lsp.project.globs import Globs
from kernel_lsp.project.setting_kinds import GLOBS, InvalidValue, suggestion
from kernel_lsp.project.settings import FIELD_OF_KEY, SETTINGS, Setting, Settings

FILE_NAME = "kernel-lsp.toml"
_LARGEST_FILE = MEGABYTE
_MOST_PROBLEMS = 10
_SECTIONS = {key.partition(".")[0] for key in SETTINGS if "." in key}

RuleNames = Callable[[], Collection[str]]


class Layer(NamedTuple):
    """Valid values by key, from one place."""

    origin: str
    base: str
    values: dict[str, Any]
    files: Globs | None = None


class Source:
    """One place that gives settings: its own layer, then those of its `[[overrides]]`."""

    def __init__(self, origin: str, base: str, rule_names: RuleNames | None) -> None:
        self.origin = origin
        self.base = base
        self.layers: list[Layer] = []
        self.problems: list[str] = []
        self._rule_names = rule_names

    def complain(self, problem: str) -> None:
        if len(self.problems) < _MOST_PROBLEMS:
            self.problems.append(f"{self.origin}: {problem}")

    def read(self, table: Mapping[str, Any]) -> None:
        self.layers.append(Layer(self.origin, self.base, self._values(table, but="overrides")))
        overrides = table.get("overrides") or []
        if not isinstance(overrides, list) or not all(isinstance(each, Mapping) for each in overrides):
            self.complain("`overrides` must be a list of tables: write `[[overrides]]`")
            return
        for number, override in enumerate(overrides, 1):
            try:
                files = GLOBS.read(override["files"], self.base)
            except KeyError:
                self.complain(f"override {number} has no `files`, the patterns that it applies to")
            except InvalidValue as error:
                self.complain(f"`files` of override {number} {error}")
            else:
                values = self._values(override, but="files")
                self.layers.append(Layer(f"{self.origin}, override {number}", self.base, values, files))

    def _values(self, table: Mapping[str, Any], *, but: str) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for key, value in _flattened({key: value for key, value in table.items() if key != but}):
            table_key, _, entry = key.partition(".")
            try:
                if entry and (setting := SETTINGS.get(table_key)) and setting.kind.is_table:
                    pair = setting.kind.read((entry.strip("\"'"), value), self.base)
                    if self._are_rules(setting, pair[:1]):
                        values[table_key] = (*values.get(table_key, ()), pair)
                elif key in _SECTIONS or (key in SETTINGS and SETTINGS[key].kind.is_table):
                    raise InvalidValue("must be a table")
                elif setting := SETTINGS.get(key):
                    read = setting.kind.read(value, self.base)
                    if self._are_rules(setting, read):
                        values[key] = read
                else:
                    self.complain(f"unknown key `{key:.100}`{_nearest_key(key)}")
            except InvalidValue as error:
                self.complain(f"`{key:.100}` {error}")
        return values

    def _are_rules(self, setting: Setting, names: Sequence[str]) -> bool:
        if not setting.names_rules or self._rule_names is None or not names:
            return True
        known = self._rule_names()
        unknown = [name for name in names if name not in known]
        for name in unknown:
            self.complain(f"`{setting.key}` names `{name:.100}`, which is no rule or area{suggestion(name, known)}")
        # Beside a good name a bad one matches nothing; alone in `select`, it would switch every rule off.
        return len(unknown) < len(names)


def _nearest_key(key: str) -> str:
    in_a_section = [known for known in SETTINGS if known.endswith(f".{key}")]
    return suggestion(in_a_section[0] if in_a_section else key, [*SETTINGS, "overrides"])


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        key = f"{prefix}{name}"
        if isinstance(value, Mapping) and not prefix and (key not in SETTINGS or SETTINGS[key].kind.is_table):
            yield from _flattened(value, f"{key}.")
        elif value is not None:  # Editors send null for what is unset.
            yield key, value


def source_in(folder: str, disk: Disk, rule_names: RuleNames | None) -> Source | None:
    """The folder's own settings file, if it has one."""
    for name in (FILE_NAME, "pyproject.toml"):
        path = os.path.join(folder, name)
        if not disk.exists(path):
            continue
        source = Source(path, folder, rule_names)
        text = ""
        try:
            text = disk.text(path, _LARGEST_FILE)
            table = _our_table(text, shared=name != FILE_NAME)
        except (UserError, ValueError, RecursionError) as error:
            # Another tool's broken pyproject.toml is not ours to report.
            if name != FILE_NAME and "tool.kernel-lsp" not in text:
                continue
            reason = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
            source.complain(f"these settings are not used: {reason}")
            return source
        if table is not None:
            source.read(table)
            return source
    return None


def _our_table(text: str, *, shared: bool) -> Mapping[str, Any] | None:
    if shared and "kernel-lsp" not in text:
        return None
    import tomllib

    document = tomllib.loads(text)
    if not shared:
        return document
    tools = document.get("tool")
    table = tools.get("kernel-lsp") if isinstance(tools, dict) else None
    if not isinstance(table, dict | None):
        raise ValueError("`tool.kernel-lsp` must be a table")
    return table


class Resolved(NamedTuple):
    settings: Settings
    layers: dict[str, Layer]
    """For each key that is set, the layer that has the last word."""


def resolve(sources: Sequence[Source], path: str) -> Resolved:
    values: dict[str, Any] = {}
    layers: dict[str, Layer] = {}
    for layer in (layer for source in sources for layer in source.layers):
        if layer.files is None or layer.files.match(path):
            for key, value in layer.values.items():
                if SETTINGS[key].kind.is_table:
                    renewed = dict(value)
                    value = (*(entry for entry in values.get(key, ()) if entry[0] not in renewed), *renewed.items())
                values[key] = value
                layers[key] = layer
    return Resolved(Settings(**{FIELD_OF_KEY[key]: value for key, value in values.items()}), layers)
