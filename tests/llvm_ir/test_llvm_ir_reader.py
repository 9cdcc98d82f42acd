"""The IR reader against LLVM's own view of real clang output, and on damaged text."""

import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernel_lsp.areas.decoration.flow import follow
from kernel_lsp.areas.decoration.from_llvm import LlvmProgram
from kernel_lsp.frontends.llvm_ir import native
from kernel_lsp.frontends.llvm_ir.body import parse_body, parse_statements
from kernel_lsp.frontends.llvm_ir.lexer import string_bytes, tokenize
from kernel_lsp.frontends.llvm_ir.module import Module
from kernel_lsp.frontends.llvm_ir.navigation import Navigator
from kernel_lsp.model.text import SourceText

QUICK = settings(derandomize=True, database=None, deadline=None, max_examples=150)
FIXTURES = Path(__file__).parents[1] / "fixtures" / "decoration"
SAMPLES = [path.read_text() for path in sorted(FIXTURES.glob("*.ll*"))]
PROGRAM = r"""
struct Pair { double a; long b; };
struct __attribute__((packed)) Packed { char tag; int value; };
struct Shape { virtual int area() const; virtual ~Shape(); };
typedef float Lanes __attribute__((vector_size(16)));
extern "C" int printf(const char *, ...);
Packed packed = {'}', 7};
int counter, *cursor = &counter + 1;
Pair swap(Pair p) { return {double(p.b), long(p.a)}; }
Lanes mix(Lanes a, Lanes b) { return __builtin_shufflevector(a * b, a - b, 0, 5, 2, 7); }
int pick(int n, volatile int *out) {
  switch (n) { case 1: *out = 4; break; case 9: return printf("; {@%d\"\n", n); default: n *= 3; }
  for (int i = 0; i < n; ++i) out[i] += i > 2 ? packed.value : -1;
  asm volatile("nop # } ;" : "+r"(n));
  int expected = 0;
  __atomic_compare_exchange_n(&counter, &expected, n, false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
  return __atomic_fetch_add(cursor, 1, __ATOMIC_RELAXED);
}
int guarded(const Shape &shape) { try { return shape.area(); } catch (int code) { return code; } }
"""


def module_of(text):
    return Module(SourceText("a.ll", text.encode()))


FUNCTIONS = [(text, each) for text in SAMPLES for each in module_of(text).functions.values() if each.is_definition]


def shape(instruction):
    return [getattr(instruction, name) for name in instruction.__slots__ if name != "block"]


def assert_read_as_without_templates(function, text):
    start, end = function.body_start + 1, function.end - 1
    plain = [each for each in parse_statements(text, start, end) if not isinstance(each, str)]
    quick = [each for block in parse_body(text, start, end, 0) for each in block.instructions]
    assert [*map(shape, quick)] == [*map(shape, plain)]


@pytest.mark.parametrize("flags", [["-O0", "-g", "-fno-discard-value-names"], ["-O2", "-g"]], ids=" ".join)
def test_clangs_output_reads_as_llvm_reads_it(flags):
    command = [sys.executable, "-m", "ziglang", "clang", "--target=x86_64-linux-gnu", "-S", "-emit-llvm", *flags]
    module = module_of(subprocess.check_output([*command, "-xc++", "-", "-o", "-"], input=PROGRAM, text=True))
    theirs = native.parse(module.text)
    assert set(module.variable_names) == {variable.name for variable in theirs.global_variables}
    assert set(module.functions) == {function.name for function in theirs.functions}
    for function in theirs.functions:
        ours = module.functions[function.name]
        assert [each.type for each in ours.signature.parameters] == [str(each.type) for each in function.arguments]
        expected = [[instruction.opcode for instruction in block.instructions] for block in function.blocks]
        assert [[instruction.opcode for instruction in block.instructions] for block in ours.blocks] == expected
        if ours.is_definition:
            assert_read_as_without_templates(ours, module.text)
        labels = {block.label for block in ours.blocks}
        values = {*ours.definitions, *(parameter.text for parameter in ours.signature.parameters)}
        for instruction in ours.instructions:
            assert set(instruction.labels) <= labels
            assert {each.text for each in instruction.operands if each.text.startswith("%")} <= values
            assert shape(ours.excerpts.at(instruction.start)) == shape(instruction)
        for name, users in ours.users.items():
            assert {user.start for user in users} <= {found.start for found in ours.excerpts.mentioning(name)}
    (call,) = [call for _, call in module.calls_to(["printf"])]
    assert module.string(call.operands[0]) == '; {@%d"\n'
    assert module.location(call.metadata).line == 12


@QUICK
@given(st.data())
def test_layout_and_comments_change_nothing(data):
    text, function = data.draw(st.sampled_from(FUNCTIONS))
    pieces = []
    for block in function.blocks:
        pieces.append(f"{block.label[1:]}:\n")
        for instruction in block.instructions:
            gap = data.draw(st.sampled_from([", ", ",", " ,\t", ",\n      ", ", ; %p = store } @x\n ", "\n, "]))
            end = data.draw(st.sampled_from(["\n", "\r\n", " ", " ; load\n", "\n\n  "]))
            pieces += [text[instruction.start : instruction.end].replace(", ", gap), end]
    again = module_of("define void @f() {\n" + "".join(pieces) + "}\n").functions["f"]

    assert_read_as_without_templates(again, "define void @f() {\n" + "".join(pieces) + "}\n")

    def meaning(instruction):
        operands = [(each.type, each.text) for each in instruction.operands]
        return instruction.opcode, instruction.result, operands, instruction.labels, set(instruction.metadata)

    assert [*map(meaning, again.instructions)] == [*map(meaning, function.instructions)]
    assert [shape(again.excerpts.at(each.end - 1)) for each in again.instructions] == [*map(shape, again.instructions)]


@QUICK
@given(st.sampled_from(SAMPLES), st.data())
def test_damaged_text_still_reads_with_places_inside_it(text, data):
    scraps = st.sampled_from(
        ["", '"', "{", "}", "(", "[", "<", "!", "!{", "%", "@", "=", ",", "\n", ";", "/*", "define "]
    )
    for _ in range(data.draw(st.integers(1, 4))):
        start = data.draw(st.integers(0, len(text)))
        text = text[:start] + data.draw(scraps) + text[start + data.draw(st.integers(0, 30)) :]
    module = module_of(text)
    for function in module.functions.values():
        assert all(function.start <= each.start <= each.end <= len(text) for each in function.instructions)
        if function.is_definition:
            assert_read_as_without_templates(function, module.text)
    assert all(module.variable(name).end <= len(text) for name in module.variable_names)
    flow = follow(LlvmProgram(module))
    assert all(reach.site.instruction.end <= len(text) for reach in flow.taken + flow.lost)
    navigator, at = Navigator(module.source), module.span(start, start)
    assert all(span.end_line <= module.source.line_count for span in navigator.references(at))


@QUICK
@given(st.binary(max_size=40))
def test_strings_give_their_bytes_back(contents):
    written = 'c"' + "".join(chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:02X}" for b in contents) + '"'
    (token,), _ = tokenize(written, 0, len(written))
    assert string_bytes(token) == contents


@QUICK
@given(
    st.sampled_from(["void", "internal spir_func noundef i32", "ptr addrspace(1)", "<4 x float>", "{ i8, i8 }"]),
    st.lists(
        st.tuples(
            st.sampled_from(
                ["i1", "ptr", "ptr addrspace(3)", "float addrspace(1)*", "<2 x i64>", "%struct.S*", "i8**"]
            ),
            st.lists(st.sampled_from([" noundef", " align 16", " captures(none)", " range(i32 -1, 5)", " byval(%S)"])),
        ),
        max_size=3,
    ),
    st.sampled_from(["", " local_unnamed_addr #0 !dbg !4", ' section "a" align 8']),
)
def test_a_signature_reads_the_same_with_other_spacing(head, listed, tail):
    def meaning(opening):
        parameters = ", ".join(f"{kind}{''.join(words)} %p{at}" for at, (kind, words) in enumerate(listed))
        signature = module_of(f"define {head} @f{opening}{parameters}){tail} {{\n}}\n").functions["f"].signature
        assert [each.type for each in signature.parameters] == [kind for kind, _ in listed]
        return (
            signature.returns,
            signature.words,
            [*signature.metadata],
            [each.attributes for each in signature.parameters],
        )

    assert meaning("(") == meaning(" ( ")


def test_a_large_module_gets_llvms_verdict_too(checker):
    (finding,) = checker.report("a.ll", "; filler\n" * 150_000 + "@a = global i32 @b\n").findings
    assert (finding.code, finding.span.line) == ("syntax-error", 150_001)


def test_deep_nesting_is_passed_over():
    module = module_of("!0 = " + "!{" * 5000 + "}" * 5000 + "\n!1 = !{i32 7}\n")
    assert module.node("!0").text == "!{"
    assert module.node("!1").elements[0].integer == 7
