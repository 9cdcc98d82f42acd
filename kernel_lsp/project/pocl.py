"""The releases of PoCL whose choice of a work-item handler is known."""

from enum import StrEnum


class PoclVersion(StrEnum):
    V5 = "5.0"
    V6 = "6.0"
    V7 = "7.1"
