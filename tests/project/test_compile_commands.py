"""Compile commands as builds write them, and what of them reaches clang."""

import json
import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernel_lsp.project.languages import Language
from kernel_lsp.project.loader import Project


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_database(root, *commands, folder="build"):
    """Each command is a source's name and its command line."""
    (root / folder).mkdir(parents=True, exist_ok=True)
    entries = [{"directory": str(root / folder), "file": str(root / name), "command": line} for name, line in commands]
    (root / folder / "compile_commands.json").write_text(json.dumps(entries))


def load(path, **arguments):
    return Project(**arguments).snapshot(path, b"")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (
            "g++ -I../inc -I sub -isystem /opt/x -D A=1 -UB -c -o a.o",
            "-IROOT/inc -IROOT/build/sub -isystem /opt/x -DA=1 -UB",
        ),
        (r'c++ -DNAME=\"x\" "-I../my dir" -std=gnu++17', """'-DNAME="x"' '-IROOT/my dir' -std=gnu++17"""),
        ("g++ -fno-tree-vrp -mno-fused-madd -Wall -Werror -fconcepts -fno-rtti -MD -MT -DX -MF a.d", "-fno-rtti"),
        ("mpicxx -pthread -Wp,-DA,-MD,a.d -Xpreprocessor -DB", "-pthread -DA -DB"),
        ("nvcc -I=/a --include-path /b -isystem=/c --std c++20 -Xptxas -DNO", "-I/a -I/b -isystem /c -std=c++20"),
        (
            "nvcc -I/a,/b -U A,B '-DC=1\\,2,D=\"x,y\"' -ftemplate-depth 9",
            "-I/a -I/b -UA -UB -DC=1,2 '-DD=\"x,y\"' -ftemplate-depth=9",
        ),
        ("clang++ -DA=1,2 -I/a,b /Data/b.cpp", "-DA=1,2 -I/a,b"),
        (
            "cl.exe /nologo /DA#1 /D B /I/a -external:I /b /std:c++20 /Users/a.cpp",
            "-DA=1 -DB -I/a -isystem /b -std=c++20",
        ),
        ("nvcc -Xcompiler=/EHsc,/DA", "-DA"),
        ("nvcc -Xcompiler=-fPIC,-DA --compiler-options '-DB -Wall' --define-macro C", "-fPIC -DA -DB -DC"),
        ("clang++ -Xclang -include-pch -Xclang p.pch -Xclang -include -Xclang /p.h", "-include /p.h"),
        ("c++ -include config.h --sysroot ../root -std=c11", "-include config.h --sysroot=ROOT/root"),
    ],
)
def test_flags_are_translated(tmp_path, line, expected):
    write_database(tmp_path, ("a.cpp", line))
    flags = [flag.replace(str(tmp_path), "ROOT") for flag in load("a.cpp").command.flags]
    assert flags == shlex.split(expected)


@pytest.mark.parametrize(
    ("name", "line", "language", "optimization", "target", "arch"),
    [
        ("a.c", "cc", "c", "0", None, None),
        ("a.c", "X=1 /usr/bin/ccache distcc g++ -O", "cpp", "1", None, None),
        ("a.cpp", "aarch64-linux-gnu-g++-12 -O3 -Os", "cpp", "s", "aarch64-linux-gnu", None),
        (
            "a.cpp",
            "clang++ -target ppc64le-linux-gnu -x cuda --cuda-gpu-arch=sm_90a",
            "cuda",
            "0",
            "ppc64le-linux-gnu",
            "sm_90a",
        ),
        ("a.cpp", "sccache nvcc -x cu --generate-code=arch=compute_80,code=[sm_80] -O2", "cuda", "2", None, "sm_80"),
        ("a.cu", "nvcc -arch sm_70 -Xptxas -O3", "cuda", "0", None, "sm_70"),
        ("a.cu", "/opt/rocm/bin/hipcc --offload-arch=gfx90a:xnack+,gfx942", "hip", "0", None, "gfx90a"),
        ("a.cpp", "hipcc --offload-arch=native", "hip", "0", None, None),
        ("a.cpp", "hipcc -x c++ --offload-arch=gfx942", "cpp", "0", None, None),
        ("a.C", "g++", "cpp", "0", None, None),
    ],
)
def test_the_command_decides_language_and_build(tmp_path, name, line, language, optimization, target, arch):
    write_database(tmp_path, (name, line))
    snapshot = load(name)
    command = snapshot.command
    assert (snapshot.language, command.optimization, command.target, command.gpu_arch) == (
        language,
        optimization,
        target,
        arch,
    )
    assert command.flags == ()


NOT_FOR_CLANG = [
    *(
        "-fplugin=x.so",
        "-fpass-plugin=x.so",
        "-Xclang -load -Xclang x.so",
        "-mllvm -load=x.so",
        "-B tools",
        "--config x",
    ),
    *("-o x", "-MD -MF x", "-MJx", "-Wp,-MD,x", "-save-temps", "-ftime-trace=x", "-fmodules -fmodules-cache-path=x"),
    *(
        "-Xcompiler -fplugin=x.so",
        "-Xarch_host -fplugin=x.so",
        "-ivfsoverlay x",
        "-D@x",
        "-U @x",
        "-std=@x",
        "-target @x",
    ),
]


@pytest.mark.parametrize("line", NOT_FOR_CLANG)
def test_flags_that_load_or_write_are_dropped_from_every_source(tmp_path, line):
    write_database(tmp_path, ("a.cpp", f"clang++ {line} -DA"))
    words = line.split()
    command = load("a.cpp", overrides={"compile.flags": [*words, "-DB"]}, flags=[*words, "-DC"]).command
    assert (command.flags, command.target) == (("-DA", "-DB", "-DC"), None)
    assert command.dropped


WORDS = st.sampled_from(
    [
        "-I",
        "-D",
        "-include",
        "-Xclang",
        "-x",
        "-Xcompiler",
        "-Wp,",
        "--sysroot",
        "-std",
        "=",
        "@",
        "a",
        "-fplugin=a",
        ",",
    ]
)


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.lists(WORDS, max_size=3).map("".join), max_size=6))
def test_no_mix_of_words_lets_a_plugin_or_a_response_file_through(words):
    flags = load("a.cpp", flags=words).command.flags
    assert not [flag for flag in flags if flag.startswith(("@", "-D@", "-I@", "-fplugin"))]
    assert flags[-1:] != ("-include",)


def test_response_files_nest_and_a_loop_ends(tmp_path):
    write_database(tmp_path, ("a.cu", "nvcc --options-file one.rsp @missing.modmap @loop.rsp -DLAST"))
    (tmp_path / "build/one.rsp").write_bytes(b'\xef\xbb\xbf-I"../a b"\r\n@two.rsp\r\n')
    (tmp_path / "build/two.rsp").write_text("-DTWO -fplugin=x.so")
    (tmp_path / "build/loop.rsp").write_text("@loop.rsp @loop.rsp")
    assert load("a.cu").command.flags == (f"-I{tmp_path}/a b", "-DTWO", "-DLAST")


def test_the_entry_that_builds_with_proteus_wins(tmp_path):
    write_database(tmp_path, ("a.cpp", "c++ -DPLAIN"), ("a.cpp", "c++ -DJIT -fpass-plugin=/x/libProteusPass.so"))
    assert load("a.cpp").command.flags == ("-DJIT",)


@pytest.mark.parametrize(
    ("name", "macro", "language"),
    [
        ("gpu/new.cpp", "-DGPU", "hip"),
        ("gpu/deep/er/new.cuh", "-DCU", "cuda"),
        ("cu/new.cpp", "-DTOP", "cpp"),
        ("c/new.h", "-DC", "c"),
        ("c/new.hpp", "-DC", "cpp"),
        ("include/k.h", "-DGPU", "hip"),
        ("other/new.cpp", "-DTOP", "cpp"),
    ],
)
def test_a_file_with_no_entry_borrows_from_its_neighbour(tmp_path, name, macro, language):
    sources = {"gpu/k.cpp": "hipcc -DGPU", "cu/u.cu": "nvcc -DCU", "c/l.c": "cc -DC", "z.cpp": "c++ -DTOP"}
    write_database(tmp_path, *sources.items(), ("other/f.f90", "gfortran -DF"))
    snapshot = load(name)
    assert (snapshot.command.flags, snapshot.language) == ((macro,), language)
    assert "borrowed from" in snapshot.command.origin


def test_a_database_above_the_project_counts_only_for_its_own_files(tmp_path):
    write_database(tmp_path, ("repo/a.cpp", "c++ -DOUTER"))
    (tmp_path / "repo/.git").mkdir(parents=True)
    assert load("repo/a.cpp").command.flags == ("-DOUTER",)
    assert load("repo/b.cpp").command.optimization is None


def test_a_source_is_found_through_a_link(tmp_path):
    write_database(tmp_path, ("real/a.cpp", "c++ -DMINE"), ("b.cpp", "c++ -DOTHER"))
    (tmp_path / "real").mkdir()
    (tmp_path / "link").symlink_to("real")
    assert load("link/a.cpp").command.flags == ("-DMINE",)


def test_arguments_and_a_named_database(tmp_path):
    (tmp_path / "x").mkdir()
    (tmp_path / "x/compile_commands.json").write_text(
        '[{"directory": "..", "file": "a.c", "arguments": ["cc", "-DA=b c"]}]'
    )
    for place in ("x", "x/compile_commands.json"):
        assert load("a.c", overrides={"compile.commands": place}).command.flags == ("-DA=b c",)
    assert "No such file" in Project(overrides={"compile.commands": "y"}).problems("a.c")[0]


def test_compile_flags_txt(tmp_path):
    (tmp_path / "compile_flags.txt").write_bytes(b"-xhip\r\n-I\r\nmy inc\r\n\r\n")
    snapshot = load("src/a.cpp")
    assert (snapshot.language, snapshot.command.flags) == ("hip", (f"-I{tmp_path}/my inc",))
    assert snapshot.command.optimization is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[{", "not valid JSON"),
        ("{}", "array"),
        ("[3, 4]", "entry 1"),
        ('[{"file": "a.c", "command": "cc \'"}]', "quote"),
    ],
)
def test_a_broken_database_is_one_problem(tmp_path, text, cause):
    (tmp_path / "compile_commands.json").write_text(text)
    project = Project(flags=["-DA"])
    (problem,) = project.problems("a.c")
    assert cause in problem
    assert project.snapshot("a.c", b"").command.flags == ("-DA",)


def test_languages_without_a_database(tmp_path):
    (tmp_path / "main.c").touch()
    assert [load(name).language for name in ("util.h", "util.hpp", "A.CU")] == ["c", "cpp", "cuda"]
    (tmp_path / "util.cpp").touch()
    assert [load(name).language for name in ("main.h", "util.h", "other.h")] == ["c", "cpp", "cpp"]
    assert [load(name, flags=["-x", "hip"]).language for name in ("a.cpp", "a.ll", "a.txt")] == ["hip", "llvm", "hip"]
    assert load("a.inc", overrides={"languages": {"*.inc": "cuda"}}).language == "cuda"
    assert Project().snapshot("untitled", b"", language_hint=Language.CUDA).language == "cuda"
