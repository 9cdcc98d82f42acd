"""What one job in a worker may take."""

import math
import os
from typing import NamedTuple

from kernel_lsp.model.errors import UserError


class Limit(NamedTuple):
    variable: str
    default: float
    unit: str

    @property
    def value(self) -> float:
        text = os.environ.get(self.variable) or str(self.default)
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not 0 < value <= 1e6:
            raise UserError(f"{self.variable} must be a number of {self.unit} above 0 and up to 1000000, not `{text}`")
        return value

    @property
    def excess(self) -> str:
        return f"it took more than the limit of {self.value:g} {self.unit} (set {self.variable} to allow more)"


TIME = Limit("KERNEL_LSP_TIME_LIMIT", 120, "seconds")
MEMORY = Limit("KERNEL_LSP_MEMORY_LIMIT", 4096, "MiB")
