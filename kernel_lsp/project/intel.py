"""The values of `intel.platform`, and what sets them apart."""

from enum import StrEnum


class IntelPlatform(StrEnum):
    DG2 = "dg2"
    PVC = "pvc"
    MTL = "mtl"
    ARL = "arl"
    BMG = "bmg"
    LNL = "lnl"
    PTL = "ptl"
    CRI = "cri"

    @property
    def has_three_levels(self) -> bool:
        """Xe3P and later."""
        return self is IntelPlatform.CRI

    @property
    def is_xe2_or_later(self) -> bool:
        return self in (IntelPlatform.BMG, IntelPlatform.LNL, IntelPlatform.PTL, IntelPlatform.CRI)

    @property
    def options(self) -> range:
        """The cache options that controls can select."""
        return range(18, 32) if self.has_three_levels else range(1, 11 if self.is_xe2_or_later else 8)

    @property
    def default_options(self) -> tuple[int, int]:
        """For loads and for stores, as the driver passes them."""
        if self.has_three_levels:
            return 25, 30
        return 4, 7 if self in (IntelPlatform.DG2, IntelPlatform.PTL) else 2
