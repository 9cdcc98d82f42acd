"""Which headers a file can include, what is said of those that cannot be read, and when the cache must forget."""

import json
import os
import random

import pytest
from support import write

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.frontends.c.includes import Use, lookups_of

MACRO = '#define HOT(...) __attribute__((annotate("jit", __VA_ARGS__)))\n'
USE = '__attribute__((annotate("jit", IDX))) void f(int a) {}\n'
OUT_OF_RANGE = "jit-index-out-of-range"


def test_headers_come_in_the_preprocessors_order_past_a_missing_one(checker, tmp_path):
    write(tmp_path / "first.h", "")
    write(tmp_path / "a.h", '#include "gone.h"\n#include <next.h>\n#include "a.h"\n')
    write(tmp_path / "one/next.h", "#include_next <next.h>\n")
    write(tmp_path / "two/next.h", "#include <vector>\n")
    write(tmp_path / "quoted/only.h", "")
    write(tmp_path / "b.h", "#include NAME\n")
    write(tmp_path / "wide.h", "int a;".encode("utf-16"))
    text = '#include "a.h"\n#if 0\n#include "b.h"\n#endif\n#include <only.h>\n#include "wide.h"\n'
    flags = ["-Ione", "-Itwo", "-iquote", "quoted", "-include", "first.h"]
    includes = Unit(checker.snapshot("a.cpp", text, flags=flags), WorkerState()).includes
    names = ["first.h", "a.h", "one/next.h", "two/next.h", "b.h"]
    assert includes.headers == tuple(str(tmp_path / name) for name in names)
    assert [each.lookup.name for each in includes.missing] == ["gone.h", "only.h"]
    assert [each.path for each in includes.unreadable] == [str(tmp_path / "wide.h")]
    assert [each.includer for each in includes.computed] == [str(tmp_path / "b.h")]


def test_look_ups_are_found_among_any_other_lines():
    lines = {
        '#include "a.h"': ("a.h", Use.INCLUDE),
        " # /* why */ include <b.h> // c": ("b.h", Use.INCLUDE),
        '#include \\\n "c.h"': ("c.h", Use.INCLUDE),
        "#import NAME": ("", Use.INCLUDE),
        '#embed "d.bin"': ("d.bin", Use.EMBED),
        "#if __has_include(<e.h>)": ("e.h", Use.TEST),
        "#define __has_include(x) 0": None,
        '/*\n#include "no.h"\n*/': None,
        '// #include "no.h"': None,
        "int important; // include it": None,
    }
    chance = random.Random(1)
    for _ in range(200):
        chosen = chance.choices(list(lines), k=chance.randrange(6))
        data = "\n".join(chosen).replace("\n", chance.choice(["\n", "\r\n"])).encode()
        assert [(each.name, each.use) for each in lookups_of(data)] == list(filter(None, map(lines.get, chosen)))


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_a_header_in_utf_16_is_noted(checker, tmp_path, encoding):
    write(tmp_path / "hot.h", MACRO.encode(encoding))
    (note,) = checker.report("a.cpp", 'int a;\n#include "hot.h"\n').findings
    assert (note.code, note.span.line, "UTF-16" in note.message) == ("not-checked", 2, True)
    assert checker.codes("a.cpp", '#ifdef _WIN32\n#include "hot.h"\n#endif\n') == []


def test_a_header_that_is_closed_to_us_is_noted(checker, tmp_path):
    header = write(tmp_path / "hot.h", MACRO)
    header.chmod(0)
    if os.access(header, os.R_OK):
        pytest.skip("this user may read any file")
    (note,) = checker.report("a.cpp", '#include "hot.h"\n').findings
    assert "permission" in note.message


@pytest.mark.parametrize(
    ("code", "is_noted"),
    [
        ("HOT(1, 2) static int *f(int a, int b) {}", True),
        ("APP_JIT void f(int a) {}", True),
        ("ALIGNED(16) float data[4];\nvoid f() { CHECK(1); }", False),
        ("#define HOT(n)\nHOT(1) void f(int a) {}", False),
        ("EXPORT void f(int a) {}", False),
    ],
)
def test_a_missing_library_is_noted_if_a_macro_stands_where_an_annotation_would(checker, code, is_noted):
    assert checker.codes("a.cpp", f"#include <library.h>\n{code}\n") == ["not-checked"] * is_noted


def codes(run, *flags):
    return [each["code"] for each in json.loads(run("check", "--output-format", "json", "src/a.cpp", "--", *flags).out)]


def test_the_cache_follows_dots_after_a_linked_folder(run, tmp_path):
    for number in (1, 5):
        write(f"v{number}/lib/api.h", '#include "../config.h"\n')
        write(f"v{number}/config.h", f"#define IDX {number}\n")
    write("src/a.cpp", f'#include "lib/api.h"\n{USE}')
    os.symlink(tmp_path / "v1/lib", "src/lib")
    assert codes(run) == []
    os.unlink("src/lib")
    os.symlink(tmp_path / "v5/lib", "src/lib")
    assert codes(run) == [OUT_OF_RANGE]
    write("v5/config.h", "#define IDX 1\n")
    assert codes(run) == []


STRINGIFIED = "#define TEXT(name) #name\n#include TEXT(sub/c.h)\n"


@pytest.mark.parametrize(
    ("head", "before", "changed", "content"),
    [
        (STRINGIFIED, [], "early/sub/c.h", "#define IDX 5\n"),
        (STRINGIFIED, [], "src/sub/c.h", "#define IDX 5\n"),
        ("#define TEXT(name) #name\n#include TEXT(new.h)\n", ["not-checked"], "late/new.h", "#define IDX 5\n"),
        ("#if __has_include(EXTRA)\n#define IDX 5\n#else\n#define IDX 1\n#endif\n", [], "late/extra.h", ""),
        ('constexpr int IDX =\n#embed "index.bin"\n;\n', [], "late/../src/index.bin", "\5"),
        ('#define NAME "index.bin"\nconstexpr int IDX =\n#embed NAME\n;\n', [], "src/index.bin", "\5"),
        ('#if __has_embed("new.bin")\n#define IDX 5\n#else\n#define IDX 1\n#endif\n', [], "src/new.bin", "x"),
    ],
)
def test_the_cache_sees_a_file_whose_name_is_computed_or_that_is_embedded(run, head, before, changed, content):
    write("late/sub/c.h", "#define IDX 1\n")
    write("src/index.bin", "\1")
    write("src/a.cpp", head + USE)
    flags = "-std=c++26", "-Iearly", "-Ilate", '-DEXTRA="extra.h"'
    assert codes(run, *flags) == before
    write(changed, content)
    assert codes(run, *flags) == [OUT_OF_RANGE]


def test_the_cache_sees_what_the_project_gains_without_holding_each_of_its_files(run, checker):
    for number in range(30):
        write(f"other/{number}.cpp", "int other;\n")
    write("kernel-lsp.toml", "")
    write("src/a.cpp", '#include "config.h"\nHOT_5 void f(int a) {}\n')
    assert codes(run) == []
    assert not any("other" + os.sep in path for path in checker.report("src/a.cpp").inputs)
    write("other/7.cpp", MACRO)
    assert codes(run) == ["not-checked"]
    write("other/config.h", f"{MACRO}#define HOT_5 HOT(5)\n")
    assert codes(run) == [OUT_OF_RANGE]
