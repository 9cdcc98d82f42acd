"""The values of `intel.platform`."""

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
