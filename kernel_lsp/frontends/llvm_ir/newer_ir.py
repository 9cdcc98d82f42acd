"""Detects IR from a newer LLVM than ours, and rewrites it where only the spelling differs."""

import math
import re
import struct
from contextlib import suppress

_OUR_RELEASE = 22
_LITERAL = re.compile(
    r"""c?"[^"]*"|;[^\r\n]*|(?<![\w%@!#$.+-])(?:(?P<type>half|bfloat|float|double)|f0x(?P<bits>[\dA-Fa-f]+)"""
    r"""|(?P<number>[-+](?:inf|qnan|s?nan\(\w+\))|[-+]?0x[\dA-Fa-f]*\.[\dA-Fa-f]*[pP][-+]?\d+"""
    r"""|[-+]?\d+\.\d*(?:[eE][-+]?\d+)?))(?![\w.:])"""
)
_FORMATS = {"half": ">e", "bfloat": ">f", "float": ">f", "double": ">d"}
_RELEASE = re.compile(r"(?:clang version |LLVM version |Producer: 'LLVM)(\d{2,3})\.")
_ON_LLVMS_MAIN_BRANCH = re.compile(r'producer: "triton"')
_NEW_FLOAT = re.compile(r" (?:f0x[\dA-F]{4}|[-+](?:inf|qnan)\b)")


def is_from_a_newer_llvm(text: str) -> bool:
    """Of a module, or of what the bitcode reader said of one."""
    is_named = any(int(each) > _OUR_RELEASE for each in _RELEASE.findall(text))
    return is_named or bool(_ON_LLVMS_MAIN_BRANCH.search(text) or _NEW_FLOAT.search(text))


def respelled(text: str) -> str:
    """With each floating-point constant as the bits of a double, which every release reads. Lines stay as they are."""
    last_type = "double"

    def respell(found: re.Match[str]) -> str:
        nonlocal last_type
        last_type = found["type"] or last_type
        with suppress(ValueError, OverflowError, struct.error):
            if found["bits"] or found["number"]:
                return "0x" + struct.pack(">d", _value(found, last_type)).hex().upper()
        return found[0]

    return _LITERAL.sub(respell, text)


def _value(literal: re.Match[str], type_name: str) -> float:
    layout, is_bfloat = _FORMATS[type_name], type_name == "bfloat"
    if literal["bits"]:
        stored = bytes.fromhex(literal["bits"]) + b"\0\0" * is_bfloat
    else:
        spelled = literal["number"]
        number = math.nan if "nan" in spelled else float.fromhex(spelled) if "0x" in spelled else float(spelled)
        stored = struct.pack(layout, number)
        if is_bfloat:
            stored = ((int.from_bytes(stored) + 0x8000) & 0xFFFF0000).to_bytes(4)
    return float(struct.unpack(layout, stored)[0])
