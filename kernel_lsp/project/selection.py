"""Which rules the settings switch on."""

from collections.abc import Iterable

from kernel_lsp.project.settings import Settings


def closeness(names: Iterable[str], code: str) -> int:
    """How closely a list of codes and areas names a rule: 2 by its code, 1 by its area, 0 not at all."""
    return max((2 if name == code else int(code.startswith(f"{name}-")) for name in names), default=0)


def is_selected(code: str, settings: Settings) -> bool:
    selected = closeness(settings.select or (), code)
    ignored = closeness(settings.ignore, code)
    # The rules of all areas stay on under any `select`: silence must not hide a file that was never read.
    by_default = settings.select is None or code in ("syntax-error", "not-checked")
    return selected > ignored or (by_default and not ignored)
