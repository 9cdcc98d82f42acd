"""Everything that an analysis starts from."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from kernel_lsp.model.launch import Launch
from kernel_lsp.project.languages import Language
from kernel_lsp.project.proteus import Plugin
from kernel_lsp.project.settings import Settings

SPIRV = "spirv"
"""The `gpu_arch` of CUDA and HIP that are built for a SPIR-V target, such as `amdgcnspirv`."""


@dataclass(frozen=True)
class Command:
    """How the project compiles a file: its database entry, `compile.flags` and the command line's, merged."""

    flags: tuple[str, ...] = ()
    """Safe for clang, with absolute paths. The fields below are not repeated here, nor is `-x`."""
    optimization: str | None = None
    """What follows `-O`: "0" for a database entry with no such flag, None if nothing says how the file is built."""
    target: str | None = None
    """The host triple; None for this machine's."""
    gpu_arch: str | None = None
    other_archs: tuple[str, ...] = ()
    """The further GPUs that it builds for."""
    host_flags: tuple[str, ...] = ()
    device_flags: tuple[str, ...] = ()
    """For one side of CUDA and HIP."""
    by_nvcc: bool | None = None
    """None if no compiler is named."""
    origin: str = ""
    """Where the flags came from, for `doctor`."""
    dropped: tuple[str, ...] = ()
    """The flags that were given and do not reach clang, for `doctor`."""
    plugin: Plugin = Plugin.UNKNOWN
    states_language: bool = False
    """A flag, the compiler's name or a setting gives the language, which the text then cannot overrule."""


@dataclass(frozen=True)
class Snapshot:
    path: str
    """Absolute and normalized."""
    data: bytes
    language: Language
    root: str
    """The project root."""
    settings: Settings = field(default_factory=Settings)
    command: Command = field(default_factory=Command)
    overlays: Mapping[str, bytes] = field(default_factory=dict)
    """The unsaved text of other open files, by path."""
    other_builds: tuple[tuple[Language, Command], ...] = ()
    """The other configurations that the project compiles this file in, where they differ for Proteus."""
    postpones_runs: bool = False
    """An editor waits for the report, and asks for the memory check afterwards."""
    wants_overviews: bool = False
    """`inspect` shows what each kernel is made of, which no check needs."""
    text_form_of: tuple[str, Language] | None = None
    """The path and the language of the binary file that an editor shows as this text."""
    launches: tuple[Launch, ...] | None = None
    """Of a program in a Python file, those that the file makes."""
    batch: int | None = field(default=None, repr=False, compare=False)
    """The files of one batch are checked against one reading of the project's folders."""
