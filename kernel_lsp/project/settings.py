"""The settings in force for one file. Paths are absolute."""

from dataclasses import dataclass

from kernel_lsp.model.finding import Severity


@dataclass(frozen=True)
class Settings:
    select: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    severity: tuple[tuple[str, Severity], ...] = ()
    compile_commands: str | None = None
    compile_flags: tuple[str, ...] = ()
    compile_prepend: tuple[str, ...] = ()
    compile_sdk: str = "auto"
    compile_target: str | None = None
    manifest_directory: str | None = None
    manifest_on_save: bool = True
