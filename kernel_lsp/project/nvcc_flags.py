"""The options of nvcc and MSVC that change what a source means, in the words of clang."""

import re

_RDC = "-D__CUDACC_RDC__"
_LAMBDAS = "-D__CUDACC_EXTENDED_LAMBDA__"
# Each may have one dash or two.
SWITCHES = {
    **dict.fromkeys(["dc", "device-c"], _RDC),
    **dict.fromkeys(["extended-lambda", "expt-extended-lambda"], _LAMBDAS),
    "expt-relaxed-constexpr": "-D__CUDACC_RELAXED_CONSTEXPR__",
    **dict.fromkeys(["G", "device-debug"], "-D__CUDACC_DEBUG__"),
    **dict.fromkeys(["ewp", "extensible-whole-program"], "-D__CUDACC_EWP__"),
    **dict.fromkeys(["noeh", "no-exceptions"], "-fno-exceptions"),
}
CHOICES = {
    **{name: {"true": _RDC, "false": "-U__CUDACC_RDC__"} for name in ("rdc", "relocatable-device-code")},
    "default-stream": {"per-thread": "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1"},
}

_LIST_ITEM = re.compile(r'(?:"[^"]*"|\\,|[^,])+')
_MSVC = re.compile(r"[/-](D|U|I|FI|external:I|imsvc|std:|O(?=[12dx]$))(.*)", re.DOTALL)
_OF_MSVC = {"FI": "-include", "external:I": "-isystem", "imsvc": "-isystem"}


def list_items(value: str) -> list[str]:
    """nvcc cuts at each comma that is neither in double quotes nor after a backslash."""
    return [item.replace("\\,", ",") for item in _LIST_ITEM.findall(value)]


def from_msvc(word: str) -> list[str] | None:
    """None if it is not one of these options. A value that is not joined to its option is the next word."""
    found = _MSVC.fullmatch(word)
    if found is None:
        return None
    name, value = found.groups()
    if name == "std:":
        return [f"-std={value.replace('latest', '23').removesuffix('preview')}"]
    if name == "O":
        return ["-O0" if value == "d" else "-O2"]
    if name == "D" and "=" not in value:
        value = value.replace("#", "=", 1)
    return [_OF_MSVC.get(name, f"-{name}"), *filter(None, [value])]
