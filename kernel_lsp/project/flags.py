"""Reads a compiler's command line into what clang may be told. The compiler that it names is never run."""

import os
import re
import shlex
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from kernel_lsp.model.errors import UserError
from kernel_lsp.project import allowed_flags as allowed
from kernel_lsp.project import nvcc_flags as nvcc
from kernel_lsp.project.disk import MEGABYTE, Disk
from kernel_lsp.project.languages import Language, language_of_name
from kernel_lsp.project.mpi import wrapper_folder
from kernel_lsp.project.snapshot import SPIRV

_MOST_RESPONSE_FILES = 32
_LARGEST_RESPONSE_FILE = 2 * MEGABYTE

_LAUNCHER = re.compile(r"(s?ccache|distcc|icecc|buildcache|env|time|nice|cmake|-E|--|\w+=.*)(\.exe)?")
_CROSS_COMPILER = re.compile(r"(\w+-(?:\w+-)?linux-\w+)-(?:gcc|g\+\+|cc|c\+\+|clang|clang\+\+)(?:-[\d.]+)?")
_CPP_COMPILER = re.compile(r"\+\+|cxx|^(mpi)?CC$|icp[cx]")
_NVCC = re.compile(r"nvcc(_wrapper|\.exe)?")
_MSVC = re.compile(r"(\w+-)?cl(\.exe)?", re.IGNORECASE)
_PROTEUS_PLUGIN = re.compile(r"-fpass-plugin=.*proteus[^/\\]*$", re.IGNORECASE)
_ANNOTATE_ALL = re.compile(r"-mllvm=--?force-proteus-jit-annotate-all(?:=(\w+))?")
_LANGUAGE_OF_X = {
    **dict.fromkeys(["c", "c-header"], Language.C),
    **dict.fromkeys(["c++", "c++-header"], Language.CPP),
    **dict.fromkeys(["cu", "cuda"], Language.CUDA),
    "hip": Language.HIP,
    "cl": Language.OPENCL,
    "clcpp": Language.OPENCL_CPP,
}
_GPU_ARCH_FLAGS = (
    *("--offload-arch", "--cuda-gpu-arch", "--amdgpu-target", "--offload"),
    *("-arch", "--gpu-architecture", "-gencode", "--generate-code"),
)
_JOINED_FLAGS = ("-I", "-F", "-D", "-U", "-x", "-isystem", "-iquote", "-idirafter", "-isysroot", "-include", "-imacros")
_FLAGS_WITH_VALUES = frozenset(
    {*allowed.PATH_FLAGS, *allowed.MACRO_FLAGS, *_GPU_ARCH_FLAGS}
    | {"-x", "--x", "--language", "-std", "--std", "-target", "--target", "--optimize"}
    | {"-Xcompiler", "--compiler-options", "-optf", "--options-file", "-ftemplate-depth", "--ftemplate-depth"}
    | {dashes + name for name in nvcc.CHOICES for dashes in ("-", "--")}
)


@dataclass
class Flags:
    """What one command line says."""

    kept: list[str] = field(default_factory=list)
    host_only: list[str] = field(default_factory=list)
    device_only: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    language: Language | None = None
    c_standard: str | None = None
    cpp_standard: str | None = None
    optimization: str | None = None
    target: str | None = None
    gpu_archs: list[str] = field(default_factory=list)
    by_nvcc: bool | None = None
    loads_proteus: bool = False
    annotates_all: bool = False


def split_command(command: str) -> list[str]:
    """As a shell would, though nothing is expanded. Raises ValueError for an open quote."""
    if not any(mark in command for mark in "\"'\\"):
        return command.split()
    if os.name == "nt":
        command = re.sub(r'\\(?!")', r"\\\\", command)
    return shlex.split(command)


def read_flags(words: Iterable[str], folder: str, disk: Disk) -> Flags:
    """Relative paths start at `folder`."""
    return _Reader(words, folder, disk).read()


def read_command(words: Sequence[str], source: str, folder: str, disk: Disk) -> Flags:
    """A whole command that compiles `source`, launchers and compiler included."""
    start = next((at for at, word in enumerate(words) if not _is_launcher(word)), 0)
    compiler = os.path.basename(words[start]) if words else ""
    flags = _Reader(words[start + 1 :], folder, disk, compiler).read()
    flags.by_nvcc = bool(_NVCC.fullmatch(compiler))
    flags.language = flags.language or _language_under(compiler, source)
    flags.optimization = flags.optimization or "0"
    if words and (mpi := wrapper_folder(words[start], disk)):
        flags.kept += ["-idirafter", mpi]
    if cross := _CROSS_COMPILER.fullmatch(compiler):
        flags.target = flags.target or cross[1]
    return flags


def _is_launcher(word: str) -> bool:
    return bool(_LAUNCHER.fullmatch(word) or _LAUNCHER.fullmatch(os.path.basename(word)))


def _language_under(compiler: str, source: str) -> Language | None:
    by_name = language_of_name(source)
    if by_name is Language.C:
        return Language.CPP if _CPP_COMPILER.search(compiler) else by_name
    if compiler.startswith("hipcc"):
        return Language.HIP
    return Language.CUDA if compiler.startswith("nvcc") else by_name


class _Reader:
    def __init__(self, words: Iterable[str], folder: str, disk: Disk, compiler: str = "") -> None:
        self._words = deque(words)
        self._takes_lists = bool(_NVCC.fullmatch(compiler))
        self._is_msvc = bool(_MSVC.fullmatch(compiler))
        self._takes_slashes = self._is_msvc or not compiler
        self._folder = folder
        self._disk = disk
        self._flags = Flags()
        self._response_files = 0

    def read(self) -> Flags:
        while self._words:
            word = self._next()
            if not self._take(word):
                self._flags.dropped.append(word)
        return self._flags

    def _next(self) -> str:
        # What these forward is judged like any other flag, so the wrapper itself never reaches clang.
        while self._words and self._words[0] in ("-Xclang", "-Xpreprocessor"):
            self._words.popleft()
        return self._words.popleft() if self._words else ""

    def _insert(self, words: Sequence[str]) -> bool:
        self._words.extendleft(reversed(words))
        return True

    def _take(self, word: str) -> bool:
        if word.startswith("@"):
            return self._insert_file(word[1:])
        if word in ("-Xarch_host", "-Xarch_device"):
            return self._take_for_one_side(self._flags.host_only if "host" in word else self._flags.device_only)
        if self._takes_slashes and not word.startswith(("-D", "-U", "-I", "-O")) and self._take_msvc(word):
            return True
        if word == "-c" or not word.startswith("-"):
            return not (self._is_msvc and word.startswith("/") and word.count("/") == 1 and word != "/c")
        if switch := nvcc.SWITCHES.get(word.lstrip("-")):
            return self._insert([switch])
        if allowed.PLAIN.fullmatch(word) or allowed.WARNING.fullmatch(word):
            self._flags.kept.append(word)
            return True
        if level := allowed.OPTIMIZATION.fullmatch(word):
            self._flags.optimization = level[1] or "1"
            return True
        if word.startswith("-Wp,"):
            return self._insert(word.split(",")[1:])
        if allowed.TAKES_A_VALUE.fullmatch(word):
            self._note_proteus(f"{word}={self._next()}")
            return False
        self._note_proteus(word)
        name, equals, value = word.partition("=")
        if name in _FLAGS_WITH_VALUES:
            value = value if equals else self._next()
        elif name := next((flag for flag in _JOINED_FLAGS if word.startswith(flag)), ""):
            value = word[len(name) :]
        else:
            return False
        is_list = self._takes_lists and (name in allowed.PATH_FLAGS or name in allowed.MACRO_FLAGS)
        items = nvcc.list_items(value) if is_list else [value]
        taken = [bool(item) and "\0" not in item and self._take_value(name, item) for item in items]
        return bool(taken) and all(taken)

    def _take_for_one_side(self, side: list[str]) -> bool:
        kept, start = self._flags.kept, len(self._flags.kept)
        if not self._take(word := self._next()):
            self._flags.dropped.append(word)
        side += kept[start:]
        del kept[start:]
        return True

    def _take_msvc(self, word: str) -> bool:
        """A source's path may start as an option does."""
        words = nvcc.from_msvc(word)
        is_a_path = word.startswith("/") and language_of_name(word) and not word.startswith("/FI") and "=" not in word
        return words is not None and not is_a_path and self._insert(words)

    def _note_proteus(self, flag: str) -> None:
        """What a plugin's flags say is kept, though they never reach clang."""
        self._flags.loads_proteus |= bool(_PROTEUS_PLUGIN.match(flag))
        if forced := _ANNOTATE_ALL.fullmatch(flag):
            self._flags.annotates_all = forced[1] in (None, "1", "true")

    def _take_value(self, name: str, value: str) -> bool:
        flags = self._flags
        if name in allowed.PATH_FLAGS:
            return self._take_path(allowed.PATH_FLAGS[name], value)
        if name in ("-optf", "--options-file"):
            return self._insert([f"@{path}" for path in value.split(",")])
        if name in ("-Xcompiler", "--compiler-options"):
            words = (word for item in nvcc.list_items(value.strip('"')) for word in item.split())
            forwarded = (each for word in words for each in (word.startswith("/") and nvcc.from_msvc(word)) or [word])
            return self._insert([each.replace(",", "\\,") if self._takes_lists else each for each in forwarded])
        if choice := nvcc.CHOICES.get(name.lstrip("-"), {}).get(value):
            return self._insert([choice])
        if name.endswith("ftemplate-depth") and re.fullmatch(r"[0-9]{1,9}", value):
            return self._insert([f"-ftemplate-depth={value}"])
        if name == "--optimize":
            return self._insert([f"-O{value}"])
        if name in allowed.MACRO_FLAGS and allowed.MACRO.fullmatch(value):
            flags.kept.append(allowed.MACRO_FLAGS[name] + value)
        elif name in ("-x", "--x", "--language") and value in _LANGUAGE_OF_X:
            flags.language = _LANGUAGE_OF_X[value]
        elif name in ("-std", "--std") and allowed.C_STANDARD.fullmatch(value):
            flags.c_standard = value
        elif name in ("-std", "--std") and allowed.CPP_STANDARD.fullmatch(value):
            flags.cpp_standard = value
        elif name in ("-target", "--target") and allowed.TRIPLE.fullmatch(value):
            flags.target = value
        elif name in _GPU_ARCH_FLAGS and "spirv" in value:
            flags.gpu_archs.append(SPIRV)
        elif name in _GPU_ARCH_FLAGS and (archs := allowed.GPU_ARCH.findall(re.sub(r"code=(?!.*arch=).*", "", value))):
            flags.gpu_archs += [amd or f"sm_{nvidia}" for nvidia, amd in archs]
        else:
            return False
        return True

    def _take_path(self, flag: str, value: str) -> bool:
        if value.startswith("-"):
            return False
        path = os.path.join(self._folder, value)
        # Folding `..` after a symbolic link would name another folder.
        if ".." not in value or os.path.realpath(path) == os.path.realpath(os.path.normpath(path)):
            path = os.path.normpath(path)
        if flag in ("-include", "-imacros") and not value.startswith("@") and not self._disk.exists(path):
            path = value  # clang goes on to look in the include folders.
        if flag.endswith("=") or flag in ("-I", "-F"):
            self._flags.kept.append(flag + path)
        elif flag == "-include" and any(self._disk.exists(path + suffix) for suffix in (".gch", ".pch")):
            # The driver would load the build's precompiled header, which only the build's compiler can read.
            self._flags.kept += ["-Xclang", flag, "-Xclang", path]
        else:
            self._flags.kept += [flag, path]
        return True

    def _insert_file(self, name: str) -> bool:
        """A missing one is only dropped: builds name response files that they write later."""
        self._response_files += 1
        if self._response_files > _MOST_RESPONSE_FILES:
            return False
        try:
            return self._insert(
                split_command(self._disk.text(os.path.join(self._folder, name), _LARGEST_RESPONSE_FILE))
            )
        except (UserError, ValueError):
            return False
