"""How IGC turns the controls on a pointer into one cache option, on each platform."""

from enum import IntEnum
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

from kernel_lsp.project.intel import IntelPlatform


class Direction(IntEnum):
    """The value is the decoration's number."""

    LOAD = 6442
    STORE = 6443

    @property
    def word(self) -> str:
        return self.name.lower()

    @property
    def other(self) -> "Direction":
        return Direction.STORE if self is Direction.LOAD else Direction.LOAD


CONTROLS = {Direction.LOAD: ("UC", "C", "S", "IAR", "CC"), Direction.STORE: ("UC", "WT", "WB", "S")}
_WORDS = {
    "UC": "uncached",
    "C": "cached",
    "S": "streaming",
    "IAR": "invalidate after read",
    "CC": "const cached",
    "WT": "write-through",
    "WB": "write-back",
}
LEVELS = range(3)
"""IGC reads no others."""

_TWO_LEVELS = (  # The name, the load controls and the store controls of options 1 to 10.
    ("LSC_L1UC_L3UC", "UC UC", "UC UC"),
    ("LSC_L1UC_L3C_WB", "UC C", "UC WB"),
    ("LSC_L1C_WT_L3UC", "C UC", "WT UC"),
    ("LSC_L1C_WT_L3C_WB", "C C", "WT WB"),
    ("LSC_L1S_L3UC", "S UC", "S UC"),
    ("LSC_L1S_L3C_WB", "S C", "S WB"),
    ("LSC_L1IAR_WB_L3C_WB", "IAR C", "WB WB"),
    ("LSC_L1UC_L3CC", "UC CC", ""),
    ("LSC_L1C_L3CC", "C CC", ""),
    ("LSC_L1IAR_L3IAR", "IAR IAR", ""),
)
_FIRST_OF_THREE_LEVELS = 18
_THREE_LEVELS = {
    Direction.LOAD: [*product(("UC", "C", "S"), ("UC", "C"), ("UC", "C")), ("IAR", "IAR", "IAR")],
    Direction.STORE: [
        *list(product(("UC", "WT", "S"), ("UC", "WB"), ("UC", "WB")))[:-1],
        *[("WB", "UC", "UC"), ("WB", "WB", "UC"), ("WB", "UC", "WB")],
    ],
}
# How much each control keeps, to find the nearest of two.
_RETENTION = {"UC": 0, "IAR": 2, "S": 3, "WT": 4, "C": 4, "WB": 5, "CC": 5}

Given = tuple[tuple[int, int], ...]
"""Levels with their controls, as numbers."""


class Option(NamedTuple):
    value: int
    name: str
    controls: tuple[str, ...]

    @property
    def words(self) -> str:
        return Resolution.of(self).words


class Setting(NamedTuple):
    level: str
    control: str
    """In words."""
    is_default: bool


class Resolution(NamedTuple):
    option: Option | None
    settings: tuple[Setting, ...] = ()
    """Empty if the controls are all for levels that IGC ignores."""

    @classmethod
    def of(cls, option: Option) -> "Resolution":
        named = zip(_levels(option.controls), option.controls, strict=False)
        return cls(option, tuple(Setting(level, _WORDS[control], False) for level, control in named))

    @property
    def is_unsupported(self) -> bool:
        return self.option is None and bool(self.settings)

    @property
    def words(self) -> str:
        return ", ".join(f"{level} {control}{' (the default)' * default}" for level, control, default in self.settings)


def control_word(direction: Direction, control: int) -> str:
    return _WORDS.get(_short(direction, control), f"control {control}")


def _short(direction: Direction, control: int) -> str:
    return CONTROLS[direction][control] if 0 <= control < len(CONTROLS[direction]) else f"control {control}"


def _levels(controls: tuple[str, ...]) -> tuple[str, ...]:
    return ("L1", "L2", "L3") if len(controls) == 3 else ("L1", "L3")


@cache
def all_options(direction: Direction) -> dict[int, Option]:
    """Of all platforms."""
    options = [
        Option(value, name, tuple(controls.split()))
        for value, (name, load, store) in enumerate(_TWO_LEVELS, 1)
        if (controls := load if direction is Direction.LOAD else store)
    ]
    prefix = "LSC_LDCC" if direction is Direction.LOAD else "LSC_STCC"
    for value, (first, second, third) in enumerate(_THREE_LEVELS[direction], _FIRST_OF_THREE_LEVELS):
        options.append(Option(value, f"{prefix}_L1{first}_L2{second}_L3{third}", (first, second, third)))
    return {option.value: option for option in options}


def default_option(platform: IntelPlatform, direction: Direction) -> Option:
    return all_options(direction)[platform.default_options[direction is Direction.STORE]]


@cache
def _supported(platform: IntelPlatform, direction: Direction) -> dict[tuple[str, ...], Option]:
    return {option.controls: option for option in all_options(direction).values() if option.value in platform.options}


@lru_cache(maxsize=4096)
def resolve(platform: IntelPlatform, direction: Direction, given: Given) -> Resolution:
    """Of two controls for one level the last counts."""
    by_level = {level: _short(direction, control) for level, control in given}
    first, second, third = map(by_level.get, LEVELS)
    if not (first or second or third):
        return Resolution(None)
    asked = [first, third or second]
    if platform.has_three_levels:
        if not all(asked):  # IGC has no defaults here for anything but L3.
            named = zip(("L1", "L2", "L3"), (first, second, third), strict=True)
            return Resolution(None, tuple(Setting(level, _WORDS.get(c, c), False) for level, c in named if c))
        asked = [first, second, third] if second and third else [*asked, None]
        # An L2 control that exists only together with L3 decides that too.
        asked[1:] = {"CC": ["C", "C"], "IAR": ["IAR", "IAR"]}.get(asked[1] or "", asked[1:])
    defaults = default_option(platform, direction).controls
    controls = tuple(control or default for control, default in zip(asked, defaults, strict=True))
    filled = zip(_levels(controls), controls, asked, strict=True)
    settings = tuple(Setting(level, _WORDS.get(control, control), not wish) for level, control, wish in filled)
    return Resolution(_supported(platform, direction).get(controls), settings)


def without_l1(option: Option) -> Option:
    """What PVC makes of a prefetch into L1."""
    return _supported(IntelPlatform.PVC, Direction.LOAD)["UC", *option.controls[1:]]


@lru_cache(maxsize=4096)
def nearest(platform: IntelPlatform, direction: Direction, given: Given, *, may_add: bool) -> Given | None:
    """The fewest and smallest changes or additions that give an option. Additions go before changes."""
    asked = {level: control for level, control in given if level in LEVELS}
    shorts = CONTROLS[direction]
    defaults = default_option(platform, direction).controls
    every = list(range(len(shorts)))
    choices: list[list[int | None]] = [
        [*every] if level in asked else [None, *every] if may_add and level < len(defaults) else [None]
        for level in LEVELS
    ]

    def cost(candidate: Given) -> tuple[int, int, int]:
        changed = [(level, control) for level, control in candidate if asked.get(level) != control]
        before = [_short(direction, asked[level]) if level in asked else defaults[level] for level, _ in changed]
        steps = (
            abs(_RETENTION.get(old, 4) - _RETENTION[shorts[new]]) for old, (_, new) in zip(before, changed, strict=True)
        )
        return sum(level in asked for level, _ in changed), len(changed), sum(steps)

    candidates = (tuple((level, c) for level, c in enumerate(each) if c is not None) for each in product(*choices))
    return min((each for each in candidates if resolve(platform, direction, each).option), key=cost, default=None)
