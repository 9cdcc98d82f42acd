"""Proteus's releases, and what a build says of its pass."""

from enum import Enum, StrEnum, auto


class LambdaApi(Enum):
    PENDING = auto()
    """Values wait for the next `register_lambda`, whichever lambda that is given."""
    TYPED = auto()
    """The pass ties each value to its closure's type."""
    WRAPPED = auto()
    """`register_lambda` returns a wrapper, which is what must be launched."""

    @staticmethod
    def of_header(text: bytes) -> "LambdaApi":
        if b"LambdaFunctorWrapper" in text:
            return LambdaApi.WRAPPED
        return LambdaApi.TYPED if b"_take_address" in text else LambdaApi.PENDING


class ProteusVersion(StrEnum):
    JANUARY_2026 = "2026.01.0"
    MARCH_2026 = "2026.03.0"
    MAY_2026 = "2026.05.0"
    JULY_2026 = "2026.07.0"
    LAMBDA_REDESIGN = "c4627911"

    @property
    def api(self) -> LambdaApi:
        if self is ProteusVersion.LAMBDA_REDESIGN:
            return LambdaApi.WRAPPED
        return LambdaApi.PENDING if self < ProteusVersion.MAY_2026 else LambdaApi.TYPED


class Plugin(Enum):
    UNKNOWN = auto()
    """No command of the project's build is for this file."""
    ABSENT = auto()
    LOADED = auto()
    ANNOTATES_ALL = auto()
    """`-force-proteus-jit-annotate-all`."""
