"""Headers that are installed with the project's Python packages, or with GCC, are used."""

import pytest
from support import write

SITE = ".venv/lib/python3.12/site-packages"
ANNOTATED = '\n__attribute__((annotate("jit", 1))) void annotated(int n, Installed *) {}\n'


def certainties(checker, text, **options):
    write(checker.folder / "kernel-lsp.toml", "")
    return [
        row["certainty"] for row in checker.inspect("a.cpp", text + ANNOTATED, **options).get("specializations", ())
    ]


def test_pytorch_is_read_without_its_host_api(checker):
    write(checker.folder / ".venv/pyvenv.cfg", "")
    headers = checker.folder / SITE / "torch/include"
    for name in ("ATen/OpMathType.h", "ATen/core/TensorAccessor.h", "c10/macros/Macros.h", "c10/util/BFloat16.h"):
        write(headers / name, "namespace at {}")
    write(headers / "c10/util/Half.h", "struct Installed;")
    write(headers / "torch/extension.h", "#include <Python.h>")
    assert certainties(checker, "#include <torch/extension.h>") == ["exact"]


@pytest.mark.parametrize(
    ("parts", "sdk", "is_used"),
    [
        (["crt/host_defines.h", "nv/target"], "nowhere", True),
        (["crt/host_defines.h", "nv/target"], "none", False),
        ([], "nowhere", False),
    ],
)
def test_wheels_are_used_if_they_make_up_an_sdk(checker, parts, sdk, is_used):
    write(checker.folder / ".venv/pyvenv.cfg", "")
    write(checker.folder / "nowhere/README", "")
    for number, name in enumerate(["cuda_runtime_api.h", "cublas_v2.h", *parts]):
        write(checker.folder / SITE / f"nvidia/part{number}/include" / name, "struct Installed;")
    assert (certainties(checker, "#include <cublas_v2.h>", config={"compile.sdk": sdk}) == ["exact"]) == is_used


def test_the_newest_gcc_gives_its_own_headers(checker):
    write(checker.folder / "root/usr/include/stdio.h", "")
    for release, text in (("9", ""), ("13", "struct Installed;")):
        write(checker.folder / f"root/usr/lib/gcc/x86_64-linux-gnu/{release}/include/openacc.h", text)
    assert certainties(checker, "#include <openacc.h>", flags=[f"--sysroot={checker.folder / 'root'}"]) == ["exact"]


def test_an_sdk_goes_before_a_projects_header_of_the_same_name(checker):
    write(checker.folder / "sdk/include/cuda_runtime_api.h", "")
    write(checker.folder / "sdk/include/cuda.h", "struct Installed;")
    write(checker.folder / "vendors/cuda.h", "#error the project's own")
    options = {"flags": ["-idirafter", "vendors"], "config": {"compile.sdk": str(checker.folder / "sdk")}}
    assert certainties(checker, "#include <cuda.h>", **options) == ["exact"]
