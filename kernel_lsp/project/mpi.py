"""The include folder that an MPI compiler wrapper adds by itself, found without running it."""

import os
import platform
import re
import shutil

from kernel_lsp.project.disk import Disk

_WRAPPER = re.compile(r"mpi(?:cc|cxx|c\+\+|CC|ic(?:p?[cx]))(?:\.(\w+))?")


def wrapper_folder(compiler: str, disk: Disk) -> str | None:
    """Beside the wrapper's `bin`, or where Debian and Fedora put each implementation."""
    wrapper = _WRAPPER.fullmatch(os.path.basename(compiler))
    path = wrapper and (compiler if os.path.isabs(compiler) else shutil.which(compiler))
    if not (wrapper and path):
        return None
    include, machine = os.path.join(os.path.dirname(os.path.dirname(path)), "include"), platform.machine()
    flavour = os.path.basename(os.path.dirname(include))
    folders = (
        include,
        os.path.join(include, f"{machine}-linux-gnu", wrapper[1] or "mpi"),
        f"/usr/include/{flavour}-{machine}",
    )
    return next((folder for folder in folders if disk.is_file(os.path.join(folder, "mpi.h"))), None)
