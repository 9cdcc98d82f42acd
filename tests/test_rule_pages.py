"""The examples in the rules' pages are true, and each fix that they are offered mends them."""

import re
import tomllib

import pytest

from kernel_lsp.areas.registry import all_rules
from kernel_lsp.model.text import SourceText

SUFFIX = {"cuda": "cu", "opencl": "cl", "llvm": "ll", "spirv": "spvasm"}
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def examples(section):
    """A `toml` block gives the settings of the examples in its section."""
    blocks = BLOCK.findall(section)
    config = tomllib.loads("".join(text for language, text in blocks if language == "toml"))
    found = [(f"example.{SUFFIX.get(language, language)}", text) for language, text in blocks if language != "toml"]
    assert found
    return [(name, text, config) for name, text in found]


# These need more than one text file, so tests of their own show them.
WITHOUT_EXAMPLE = {"debuginfo-identity-lost", "jit-no-plugin", "jit-trace-recompiles"}


@pytest.mark.parametrize("code", sorted(all_rules().keys() - WITHOUT_EXAMPLE))
def test_page(code, checker):
    rule = all_rules()[code]
    example, _, instead = rule.page.partition("## Example")[2].partition("## Instead")
    for name, text, config in examples(example):
        findings = checker.report(name, text, config=config).findings
        assert {(finding.code, finding.severity) for finding in findings} == {(code, rule.severity)}
        for fix in findings[0].fixes:
            if all(edit.span.path == findings[0].span.path for edit in fix.edits):
                fixed = SourceText(findings[0].span.path, text.encode()).edited(fix.edits)
                left = checker.codes(name, fixed, config=config)
                assert set(left) <= {code} and len(left) < len(findings), fix.title
    for name, text, config in examples(instead):
        assert checker.report(name, text, config=config).findings == ()
