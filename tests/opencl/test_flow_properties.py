"""What the flow analyses prove is true of a plain evaluation: of the numbers, and of the paths."""

import ctypes
import math
import random
from fractions import Fraction

import pytest

from kernel_lsp.flow import affine, arithmetic, integers
from kernel_lsp.flow.graph import Graph, reached
from kernel_lsp.flow.sync_dependence import Subtrees, sync_dependence
from kernel_lsp.frontends.llvm_ir.module import Module
from kernel_lsp.model.text import SourceText

TYPES = {
    8: (ctypes.c_uint8, ctypes.c_int8),
    16: (ctypes.c_uint16, ctypes.c_int16),
    32: (ctypes.c_uint32, ctypes.c_int32),
    64: (ctypes.c_uint64, ctypes.c_int64),
}
SMALL = [0, 1, 2, 3, 4, 5, 7, 8, 12, 15, 16, 24, 31, 32, 63, 64, 100, 127]
X = frozenset("x")


def cast(number, bits, is_signed):
    return TYPES[bits][is_signed](number).value


def in_c(opcode, left, right, bits):
    """Before it wraps around. None where C leaves it undefined."""
    is_signed = opcode not in ("udiv", "urem", "lshr")
    a, b = cast(left, bits, is_signed), cast(right, bits, is_signed)
    if opcode[1:] in ("div", "rem"):
        quotient = math.trunc(Fraction(a, b)) if b else None
        return quotient if quotient is None or opcode[1:] == "div" else a - b * quotient
    if opcode in ("shl", "lshr", "ashr"):
        return None if not 0 <= b < bits else a << b if opcode == "shl" else a >> b
    return {"add": a + b, "sub": a - b, "mul": a * b, "and": a & b, "or": a | b, "xor": a ^ b}[opcode]


def holds(predicate, left, right, bits):
    a, b = (cast(each, bits, predicate[0] == "s") for each in (left, right))
    return {"eq": a == b, "ne": a != b, "lt": a < b, "le": a <= b, "gt": a > b, "ge": a >= b}[predicate[-2:]]


def leaves(chance, kind):
    """Expressions, each with its value in every thread of some groups."""
    size = chance.choice([1, 3, 4, 8, 16])
    groups = [(size, 0)] if kind == "local" else [(size, group) for group in range(6)]
    local, count = affine.varying("id", 0, size - 1), affine.exactly(size)
    if kind == "any size":
        groups = [(size, group) for size in (1, 2, 5, 8, 16) for group in range(4)]
        local, count = affine.varying("id", 0, chance.choice([15, math.inf]), X), affine.Affine(sizes=X, least=1)
    found = [(local, lambda size, group, item: item), (count, lambda size, group, item: size)]
    if kind != "local":
        start = affine.multiply(affine.NATURAL, count)
        found += [(affine.add(start, local), lambda size, group, item: group * size + item)] * 2
        found += [(affine.NATURAL, lambda size, group, item: group)]
    return [(known, [[value(*each, item) for item in range(each[0])] for each in groups]) for known, value in found]


def pairwise(function, lefts, rights):
    return [[function(*pair) for pair in zip(*both, strict=True)] for both in zip(lefts, rights, strict=True)]


def overflows(known, groups, bits, is_signed=True):
    """An unknown wide value is taken not to: neither past the top, nor below zero if nothing shows that it can."""
    low, high = known.bounds
    numbers = [cast(number, bits, True) for group in groups for number in group]
    is_unknown = bits >= 32 and high - low == math.inf
    return is_unknown and (max(map(abs, numbers)) > 2**15 or (not is_signed and low == -math.inf and min(numbers) < 0))


def check_an_expression(chance, kind):
    """Returns how many results were proved uniform though an operand varies."""
    pool, bits, proved = leaves(chance, kind), chance.choice([8, 16, 32, 32, 64]), 0
    known, groups = chance.choice(pool)

    def operand():
        if chance.random() < 0.25:
            return chance.choice(pool)
        large = [2 ** (bits - 1), 2 ** (bits - 1) - 3, 2 ** (bits - 2)] if kind == "local" else []
        number = cast(chance.choice(SMALL + large) * chance.choice([1, 1, -1]), bits, True)
        return affine.exactly(number), [[number] * len(group) for group in groups]

    for step in map(str, range(chance.randint(1, 4))):
        opcode, varied = chance.choice([*integers.OPERATIONS, "zext", "sext", "trunc"]), bool(known.terms)
        if opcode == "trunc":
            bits = max(bits // 2, 8)
        elif opcode in ("zext", "sext"):
            if bits == 64 or overflows(known, groups, bits, opcode == "sext"):
                return proved
            known = arithmetic.read_as(known, bits, opcode == "sext", step)
            groups, bits = [[cast(each, bits, opcode == "sext") for each in group] for group in groups], bits * 2
        else:
            sides = [(known, groups), operand()][:: chance.choice([1, 1, 1, -1])]
            if any(overflows(*side, bits, opcode not in ("udiv", "urem", "lshr")) for side in sides):
                return proved
            known = arithmetic.calculate(opcode, sides[0][0], sides[1][0], bits, step) or affine.varying(step)
            groups = pairwise(lambda a, b, o=opcode, n=bits: in_c(o, a, b, n), sides[0][1], sides[1][1])
            if any(None in group for group in groups):
                return proved
            if known.bounds[1] == math.inf and any(abs(each) >= 2**31 for group in groups for each in group):
                return proved
        values = [{cast(each, bits, True) for each in group} for group in groups]
        assert known.terms or all(len(each) == 1 for each in values)
        assert known.constant is None or all(each == {cast(known.constant, bits, True)} for each in values)
        proved += varied and not known.terms
        for predicate in chance.sample(sorted(integers.PREDICATES), 3):
            other, others = operand()
            if any(overflows(*side, bits, predicate[0] != "u") for side in ((known, groups), (other, others))):
                continue
            if arithmetic.agree(predicate, known, other, bits):
                results = pairwise(lambda a, b, p=predicate, n=bits: holds(p, a, b, n), groups, others)
                assert all(len(set(group)) == 1 for group in results)
    return proved


@pytest.mark.parametrize("kind", ["local", "global", "any size"])
def test_what_is_proved_uniform_is(kind):
    assert sum(check_an_expression(random.Random(seed), kind) for seed in range(1500)) > 30


def test_known_numbers_follow_c():
    chance = random.Random(1)
    for _ in range(300):
        bits = chance.choice(list(TYPES))
        left, right = (chance.choice([chance.randint(-9, 9), chance.getrandbits(bits)]) for _ in "ab")
        for opcode in integers.OPERATIONS:
            expected = in_c(opcode, left, right, bits)
            assert integers.operate(opcode, left, right, bits) == (expected and cast(expected, bits, True))
        for predicate in integers.PREDICATES:
            assert integers.compare(predicate, left, right, bits) == holds(predicate, left, right, bits)


@pytest.mark.parametrize("seed", range(5))
def test_without_loops_a_branch_controls_what_precedes_its_postdominator(seed):
    chance, count = random.Random(seed), 30
    blocks = (
        f"b{at}:\n  br i1 %c, " + ", ".join(f"label %b{min(at + chance.randint(1, 4), count)}" for _ in "ab")
        for at in range(count)
    )
    text = "define void @f(i1 %c) {{\n{}\nb{}:\n  ret void\n}}\n".format("\n".join(blocks), count)
    graph = Graph(Module(SourceText("f.ll", text.encode())).functions["f"])

    def before(start, end):
        return reached([start], lambda label: () if label == end else graph.successors[label]) - {start, end}

    for label in (label for label in graph.blocks if len(graph.successors[label]) > 1):
        later = sorted(before(label, None), key=graph.position.get)
        end = next(each for each in later if f"%b{count}" not in before(label, each))
        found = sync_dependence(graph, Subtrees(graph), label)
        assert set(filter(found.controls, graph.blocks)) == before(label, end)
        assert end in found.joins
