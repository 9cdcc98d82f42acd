"""An editor hands over hosts in the middle of being typed."""

import random
import re
from pathlib import Path

import pytest

from kernel_lsp.areas.launch.handles import Handles
from kernel_lsp.areas.launch.opencl_calls import OpenclCalls
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.context.neighbours import neighbours_of

FIXTURES = Path(__file__).parent.parent / "fixtures" / "launch"


@pytest.mark.parametrize("name", ["helpers.cpp", "constants.cpp", "arguments.c"])
def test_each_place_that_is_told_stands_in_the_file(checker, name):
    choose, tokens = random.Random(name), re.findall(r"\w+|\s+|.", (FIXTURES / name).read_text())
    for _ in range(15):
        broken = list(tokens)
        for at in choose.sample(range(len(tokens)), 12):
            broken[at] = choose.choice(["", "", choose.choice(tokens)])
        unit = Unit(checker.snapshot(name, "".join(broken)), WorkerState())
        handles = Handles(unit.source, neighbours_of(unit), unit.stop_if_cancelled)
        facts = OpenclCalls(handles, 0).facts
        launches = [it for each in handles.all for it in handles.launches_of(each.kernel.span)]
        spans = [each.span for each in (*facts.arguments, *facts.calls, *facts.dispatches, *launches)]
        assert all(each.path == unit.path and unit.source.slice(each) for each in spans)


@pytest.mark.parametrize(
    "text",
    [
        "def text(): return text() + 'a'\ncl.Program(c, text()).build().k(q, s, None)",
        "text = 'a'\n" + "text += 'a'\n" * 400 + "cl.Program(c, text)",
        "def n(): return n() + 1\ncl.Program(c, 'a').build().k(q, (n(),), (n(),))",
        "class A(A):\n def f(self): self.p = self.p.build(); self.p.k()\ncl.Program(c, 'a')",
    ],
    ids=["recursive text", "long text", "recursive number", "own base"],
)
def test_python_that_leads_in_circles(checker, text):
    assert not checker.report("a.py", "import pyopencl as cl\n" + text).transient
