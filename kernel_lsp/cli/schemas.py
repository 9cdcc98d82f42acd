"""JSON schemas of the settings file and of manifests: `python -m kernel_lsp.cli.schemas settings|manifest`."""

import argparse
import json
from typing import Any

from kernel_lsp.actions import manifest
from kernel_lsp.areas.registry import rule_names
from kernel_lsp.project.setting_kinds import GLOBS
from kernel_lsp.project.settings import FIELD_OF_KEY, SETTINGS, Setting, Settings

Schema = dict[str, Any]

_DRAFT = "http://json-schema.org/draft-07/schema#"


def of_each_setting() -> dict[str, Schema]:
    """By dotted key."""
    return {key: _of_setting(setting) for key, setting in SETTINGS.items()}


def _of_setting(setting: Setting) -> Schema:
    default = getattr(Settings(), FIELD_OF_KEY[setting.key])
    unset = f" Default: {setting.unset}." if setting.unset else ""
    schema = {**setting.kind.schema, "description": setting.description + unset}
    if default not in (None, ()):
        schema["default"] = default
    if setting.names_rules:
        schema["propertyNames" if setting.kind.is_table else "items"] = {"type": "string", "enum": sorted(rule_names())}
    return schema


def _or_lone_string(schema: Schema) -> Schema:
    """A lone string is read as a list of one."""
    takes_strings = schema.get("type") == "array" and schema.get("items", {}).get("type") == "string"
    return {**schema, "type": ["array", "string"]} if takes_strings else schema


def _table(properties: Schema, **more: object) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False, **more}


def of_settings() -> Schema:
    keys: Schema = {}
    for key, schema in of_each_setting().items():
        section, _, name = key.rpartition(".")
        (keys.setdefault(section, _table({}))["properties"] if section else keys)[name] = _or_lone_string(schema)
    files = _or_lone_string({**GLOBS.schema, "description": "The files that this override applies to."})
    override = _table({"files": files, **keys}, required=["files"])
    overrides = {"type": "array", "items": override, "description": "Other settings for some files."}
    return {"$schema": _DRAFT, "title": "kernel-lsp.toml", **_table({**keys, "overrides": overrides})}


def of_manifests() -> Schema:
    """Each area adds keys of its own, so others than these are allowed."""

    def whole(description: str) -> Schema:
        return {"type": "integer", "description": description}

    def string(description: str) -> Schema:
        return {"type": "string", "description": description}

    def record(properties: Schema, *required: str) -> Schema:
        return {"type": "object", "properties": properties, "required": list(required)}

    constant = {
        "arg": whole("The position among the IR arguments, from 0."),
        "type": whole("Proteus's runtime constant type."),
        "elt-type": whole("The type of an array's elements."),
        "num-elts": whole("An array's fixed length."),
        "num-elts-pos": whole("The position of the argument that gives an array's length."),
        "num-elts-type": whole("The type of that argument."),
        "size": whole("An object's size in bytes."),
        "pass-by-value": {"type": "boolean", "description": "Whether the object is passed by value."},
    }
    constants = {"type": "array", "items": record(constant, "arg", "type"), "description": "Its runtime constants."}
    functions = {
        "type": "array",
        "items": record({"symbol": string("The mangled name."), "rc": constants}, "symbol", "rc"),
    }
    keys = {
        "version": {"const": manifest.VERSION, "description": "The version of this format."},
        "source": string("The file's path from the project root."),
        "manifest": {**functions, "description": "The kernels, as in Proteus's device manifest."},
        "host": {**functions, "description": "The host functions."},
        "target": string("The triple that the symbols are for."),
        "cxx-library": {"type": ["string", "null"], "description": "The C++ library that the symbols are for."},
    }
    return {"$schema": _DRAFT, "title": "kernel-lsp manifest", **record(keys, "version", "source", "manifest")}


if __name__ == "__main__":
    makers = {"settings": of_settings, "manifest": of_manifests, "each-setting": of_each_setting}
    parser = argparse.ArgumentParser(prog="python -m kernel_lsp.cli.schemas")
    parser.add_argument("name", choices=makers)
    print(json.dumps(makers[parser.parse_args().name](), indent=2))
