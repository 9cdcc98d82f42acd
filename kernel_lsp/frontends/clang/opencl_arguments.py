"""The command line for an OpenCL file, which needs no SDK."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from kernel_lsp.frontends.clang.arguments import HEADERS, Invocation
from kernel_lsp.project.flag_values import last_value, occurrences, values
from kernel_lsp.project.languages import Language
from kernel_lsp.project.snapshot import Snapshot

_DEFAULT_TARGET = "spir64-unknown-unknown"
_DEVICE_TARGET = re.compile(r"(spir(64)?|spirv(32|64)|nvptx(64)?|amdgcn)(-.*)?")
# A compile command may also hold flags for the host, which a device target refuses.
_FOR_THE_DEVICE = ("-D", "-U", "-I", "-cl-", "-W", "-w")
_NOT_PASSED_ON = ("-cl-std=", "-cl-opt-disable")
_WITH_PATHS = ("-isystem", "-iquote", "-idirafter", "-include", "-imacros")

_INTEL_SUB_GROUPS = (
    *("cl_intel_subgroups", "cl_intel_subgroups_char", "cl_intel_subgroups_short", "cl_intel_subgroups_long"),
    *("cl_intel_subgroup_local_block_io", "cl_intel_subgroup_buffer_prefetch", "cl_intel_required_subgroup_size"),
)
_EXTENSIONS_OF_PREFIX = {
    "intel_sub_group_": _INTEL_SUB_GROUPS,
    "amd_": ("cl_amd_media_ops", "cl_amd_media_ops2"),
    "arm_dot": tuple(
        f"cl_arm_integer_dot_product_{kind}"
        for kind in ("int8", "accumulate_int8", "accumulate_int16", "accumulate_saturate_int8")
    ),
}
# Switching these on with the rest would select every vendor's branch of a portable kernel at once.
_OFF_BY_DEFAULT = (
    *_INTEL_SUB_GROUPS,
    *_EXTENSIONS_OF_PREFIX["amd_"],
    *("cl_intel_bfloat16_conversions", "cl_intel_device_side_avc_motion_estimation"),
)
# libclang's release leaves these to a header, where the driver defines them itself.
_UNKNOWN_TO_LIBCLANG = (
    *("__opencl_c_work_group_collective_functions", "__opencl_c_atomic_scope_device"),
    *("__opencl_c_atomic_scope_all_devices", "cl_khr_extended_bit_ops", "cl_khr_integer_dot_product"),
    *("__opencl_c_integer_dot_product_input_4x8bit", "__opencl_c_integer_dot_product_input_4x8bit_packed"),
    *(f"cl_khr_subgroup_{name}" for name in ("ballot", "clustered_reduce", "extended_types", "rotate")),
    *(f"cl_khr_subgroup_{name}" for name in ("non_uniform_arithmetic", "non_uniform_vote", "shuffle")),
    "cl_khr_subgroup_shuffle_relative",
)


def vendor_extensions(names: Iterable[str]) -> tuple[str, ...]:
    """The vendors' extensions that would declare these functions."""
    prefixes = {prefix for name in names for prefix in _EXTENSIONS_OF_PREFIX if name.startswith(prefix)}
    return tuple(extension for prefix in sorted(prefixes) for extension in _EXTENSIONS_OF_PREFIX[prefix])


def standard_of(snapshot: Snapshot) -> str:
    """As `-cl-std` takes it, in capitals."""
    given = (last_value(snapshot.command.flags, "-cl-std") or "").upper()
    if snapshot.language is Language.OPENCL_CPP and "++" not in given:
        return "CLC++2021"
    return given or "CL3.0"


def version_of(snapshot: Snapshot) -> str:
    """The version of OpenCL C whose built-ins the file has."""
    standard = standard_of(snapshot)
    return {"CLC++": "2.0", "CLC++1.0": "2.0", "CLC++2021": "3.0"}.get(standard, standard.removeprefix("CL"))


def is_device_target(triple: str | None) -> bool:
    return bool(_DEVICE_TARGET.fullmatch(triple or ""))


def target_of(snapshot: Snapshot) -> str:
    """A triple for the host says nothing about the device."""
    given = snapshot.command.target
    return given if given and is_device_target(given) else _DEFAULT_TARGET


def opencl_invocation(snapshot: Snapshot, used_extensions: Sequence[str] = ()) -> Invocation:
    flags = list(_device_flags(snapshot.command.flags))
    standard, target = standard_of(snapshot), target_of(snapshot)
    is_cpp = "++" in standard
    start = ["-x", "clcpp" if is_cpp else "cl", f"--target={target}", f"-cl-std={standard}", "-nostdinc", "-nogpulib"]
    start += ["-cl-no-stdinc", "-Xclang", "-fdeclare-opencl-builtins", *_extension_flags(snapshot, used_extensions)]
    start += ["-include", os.path.join(HEADERS, "opencl", "prelude.h")]
    # NVIDIA's driver has GNU's keyword.
    start.append("-Dasm=__asm__")
    if not is_cpp:
        # An error only since clang 22, which is newer than the drivers' compilers.
        start.append("-Wno-error=incompatible-pointer-types")
        # Drivers inline it, or define the keyword away. By C99's rule, unoptimized IR would lack the body.
        start.append("-fgnu89-inline")
    # Full debug info names the variables; a fixed folder keeps the IR the same from run to run.
    driver = ["-Xclang", "-debug-info-kind=limited", f"-fdebug-compilation-dir={os.sep}"]
    libclang = ["-fparse-all-comments", *(f"-D{name}=1" for name in _UNKNOWN_TO_LIBCLANG)]
    folders = (folder for option in ("-iquote", "-I", "-isystem", "-idirafter") for folder in values(flags, option))
    return Invocation(
        driver=(*start, *driver, *flags),
        libclang=(*start, *libclang, *flags),
        search_path=tuple(dict.fromkeys(folders)),
        system_folders=(HEADERS,),
        target=target,
        cxx_library="",
    )


def _device_flags(flags: Sequence[str]) -> Iterator[str]:
    paths = {position for positions, _ in occurrences(flags, *_WITH_PATHS) for position in positions}
    for position, flag in enumerate(flags):
        if flag.startswith("-cl-ext="):
            yield from ("-Xclang", flag)
        elif position in paths or (flag.startswith(_FOR_THE_DEVICE) and not flag.startswith(_NOT_PASSED_ON)):
            yield flag


def _extension_flags(snapshot: Snapshot, used: Sequence[str]) -> list[str]:
    chosen = [name if name[0] in "+-" else f"+{name}" for name in (*used, *snapshot.settings.opencl_extensions)]
    switches = ["+all", *(f"-{name}" for name in _OFF_BY_DEFAULT), *chosen]
    # clang defines no macro for an extension that it does not know.
    last = {switch[1:]: switch[0] for switch in chosen}
    macros = [f"-D{name}=1" for name, sign in last.items() if sign == "+" and name != "all"]
    return ["-Xclang", f"-cl-ext={','.join(switches)}", *macros]
