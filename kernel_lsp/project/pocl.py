"""The releases of PoCL whose choice of a work-item handler is known, and the methods that they take."""

from enum import StrEnum

METHODS = ("auto", "loops", "workitemloops", "loopvec", "repl", "workitemrepl", "cbs")


class PoclVersion(StrEnum):
    V5 = "5.0"
    V6 = "6.0"
    V7 = "7.1"
