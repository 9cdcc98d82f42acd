"""Barriers in SPIR-V."""

import random

import pytest

MODULE = """OpCapability Addresses
OpCapability Kernel
OpCapability Int64
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %main "few" %id
{mode}
OpDecorate %id BuiltIn {built_in}
%u64 = OpTypeInt 64 0
%u32 = OpTypeInt 32 0
%bool = OpTypeBool
%v3 = OpTypeVector %u64 3
%input = OpTypePointer Input %v3
%void = OpTypeVoid
%fn = OpTypeFunction %void
%four = OpConstant %u64 4
%group = OpConstant %u32 2
%order = OpConstant %u32 272
%id = OpVariable %input Input
%main = OpFunction %void None %fn
%entry = OpLabel
%ids = OpLoad %v3 %id
%x = OpCompositeExtract %u64 %ids 0
%low = OpULessThan %bool %x %four
OpBranchConditional %low %wait %done
%wait = OpLabel
OpControlBarrier %group %group %order
OpBranch %done
%done = OpLabel
OpReturn
OpFunctionEnd
"""
DIVERGENT = MODULE.format(mode="", built_in="LocalInvocationId")


def test_the_finding_stands_on_the_instruction(checker):
    (finding,) = checker.report("a.spvasm", DIVERGENT).findings
    assert (finding.code, finding.span.line) == ("workitem-barrier-divergent", 26)
    assert "on line 23" in finding.message


@pytest.mark.parametrize(
    ("mode", "built_in"), [("", "WorkgroupId"), ("OpExecutionMode %main LocalSize 4 1 1", "LocalInvocationId")]
)
def test_a_uniform_condition_is_clean(checker, mode, built_in):
    assert checker.codes("a.spvasm", MODULE.format(mode=mode, built_in=built_in)) == []


def test_what_cannot_be_followed_gets_a_note(checker):
    report = checker.report("a.spvasm", DIVERGENT.replace("%low %wait", "%x %wait"))
    assert [each.code for each in report.findings] == ["not-checked"]
    assert [each.state for each in report.coverage] == ["not-checked"]


def test_a_swapped_id_never_fails_the_check(checker):
    choose, words = random.Random(1), DIVERGENT.replace("\n", " \n ").split(" ")
    ids = [at for at, word in enumerate(words) if word.startswith("%")]
    for _ in range(60):
        changed = list(words)
        changed[choose.choice(ids)] = words[choose.choice(ids)]
        assert not checker.report("a.spvasm", " ".join(changed)).transient
