"""The settings in force for one file. Paths are absolute.

A field here is all that a setting needs: its key, its validation and its row in the manual follow from it.
"""

# ruff: noqa: RUF009 (`_setting` returns a `field`, and each default is immutable)

from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from kernel_lsp.model.finding import Severity
from kernel_lsp.project import setting_kinds as kinds
from kernel_lsp.project.globs import Globs
from kernel_lsp.project.intel import IntelPlatform
from kernel_lsp.project.languages import Language
from kernel_lsp.project.pocl import METHODS, PoclVersion
from kernel_lsp.project.proteus import ProteusVersion


class Setting(NamedTuple):
    key: str
    kind: kinds.Kind
    description: str
    unset: str = ""
    """What holds without it, where the default value does not speak for itself."""
    names_rules: bool = False
    """Its items, or its table's keys, are rule codes and areas."""


def _setting(default: Any, key: str, kind: kinds.Kind, description: str, **more: Any) -> Any:
    return field(default=default, metadata={"setting": Setting(key, kind, description, **more)})


@dataclass(frozen=True)
class Settings:
    select: tuple[str, ...] | None = _setting(
        None, "select", kinds.STRINGS, "The rules to run, by code or area.", unset="all", names_rules=True
    )
    ignore: tuple[str, ...] = _setting(
        (), "ignore", kinds.STRINGS, "The rules to leave out, by code or area.", names_rules=True
    )
    severity: tuple[tuple[str, Severity], ...] = _setting(
        (),
        "severity",
        kinds.table_of(kinds.STRING, kinds.one_of(Severity)),
        "Another severity for a rule or an area: `severity.RULE`.",
        names_rules=True,
    )
    exclude: Globs | None = _setting(None, "exclude", kinds.GLOBS, "Files and folders that are not checked.")
    languages: tuple[tuple[Globs, Language], ...] = _setting(
        (),
        "languages",
        kinds.table_of(kinds.GLOBS, kinds.one_of(Language)),
        'More file patterns for a language: `{"*.inc" = "cuda"}`.',
    )
    compile_commands: str | None = _setting(
        None,
        "compile.commands",
        kinds.PATH,
        "`compile_commands.json` or `compile_flags.txt`, or the folder that holds it.",
        unset="found upward",
    )
    compile_flags: tuple[str, ...] = _setting(
        (), "compile.flags", kinds.STRINGS, "Compiler flags, added after the compile command's."
    )
    compile_prepend: tuple[str, ...] = _setting((), "compile.prepend", kinds.PATHS, "Files read before each source.")
    compile_sdk: str = _setting(
        "auto",
        "compile.sdk",
        kinds.path_or("auto", "none"),
        'The CUDA or ROCm installation; `"none"` uses the stand-in headers even where one is installed.',
    )
    compile_target: str | None = _setting(
        None, "compile.target", kinds.TRIPLE, "The host triple.", unset="the compile command's, else this machine's"
    )
    proteus_version: ProteusVersion = _setting(
        ProteusVersion.JULY_2026,
        "proteus.version",
        kinds.one_of(ProteusVersion),
        "The release that is assumed where no header of Proteus is found.",
    )
    proteus_trace: str | None = _setting(
        None, "proteus.trace", kinds.PATH, "A run's output, with Proteus's trace in it."
    )
    opencl_extensions: tuple[str, ...] = _setting(
        (),
        "opencl.extensions",
        kinds.EXTENSIONS,
        "OpenCL extensions and features to switch on beside Khronos's; `-NAME` switches one off.",
    )
    opencl_dumps: str | None = _setting(
        None,
        "opencl.dumps",
        kinds.PATH,
        "A folder of the programs that a real run built, from Intel's intercept layer.",
    )
    opencl_standalone: bool = _setting(
        True, "opencl.standalone", kinds.BOOLEAN, "`false` leaves OpenCL's syntax errors and completion to clangd."
    )
    launch_local_size: tuple[int, ...] | None = _setting(
        None,
        "launch.local-size",
        kinds.EXTENTS,
        "The size of a group or block, for kernels whose source and launches give none.",
        unset="by trial",
    )
    launch_local_memory: int = _setting(
        65536, "launch.local-memory", kinds.COUNT, "The bytes of local memory that an OpenCL device has."
    )
    pocl_version: PoclVersion = _setting(
        PoclVersion.V7, "pocl.version", kinds.one_of(PoclVersion), "The release whose work-item handler is shown."
    )
    pocl_method: str = _setting("auto", "pocl.method", kinds.usually(METHODS), "The value of `POCL_WORK_GROUP_METHOD`.")
    pocl_local_size: tuple[int, ...] | str | None = _setting(
        None,
        "pocl.local-size",
        kinds.LOCAL_SIZE,
        "The local size of kernels that require none, for the choice of the handler.",
        unset="`launch.local-size`, else a large group",
    )
    pocl_replication_threshold: int = _setting(
        2, "pocl.replication-threshold", kinds.COUNT, "The value of `POCL_FULL_REPLICATION_THRESHOLD`."
    )
    builtins_libraries: tuple[str, ...] = _setting(
        (), "builtins.libraries", kinds.PATHS, "Bitcode libraries that must define the built-ins in use."
    )
    intel_platform: IntelPlatform = _setting(
        IntelPlatform.PVC, "intel.platform", kinds.one_of(IntelPlatform), "The GPU that cache controls are checked for."
    )
    preview_advice: bool = _setting(
        False,
        "preview.advice",
        kinds.BOOLEAN,
        "Whether `check` and `inspect` work out what each parameter controls. Editors do so when idle in any case.",
    )
    preview_values: tuple[str, ...] = _setting(
        (), "preview.values", kinds.STRINGS, 'Values for previews: `["blur.radius=2", "blur.blockDim=64"]`.'
    )
    preview_assembly: bool = _setting(
        False, "preview.assembly", kinds.BOOLEAN, "Whether an editor's preview compares assembly instead of LLVM IR."
    )
    manifest_directory: str | None = _setting(
        None, "manifest.directory", kinds.PATH, "Where manifests go.", unset="`.kernel-lsp/manifests`"
    )
    manifest_on_save: bool = _setting(
        True, "manifest.on-save", kinds.BOOLEAN, "Whether saving a file in an editor writes its manifest."
    )


SETTINGS: dict[str, Setting] = {each.metadata["setting"].key: each.metadata["setting"] for each in fields(Settings)}
FIELD_OF_KEY: dict[str, str] = {each.metadata["setting"].key: each.name for each in fields(Settings)}
