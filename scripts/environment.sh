# Sourced by `run` and `test`: keeps the checkout's .venv in step with pyproject.toml.

root=$(cd -- "$(dirname -- "$0")/.." && pwd)
venv=$root/.venv

find_python() {
    for python in ${PYTHON:+"$PYTHON"} python3 python3.14 python3.13 python3.12 python3.11; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            return
        fi
    done
    echo "kernel-lsp needs Python 3.11 or later. Set PYTHON to one." >&2
    exit 2
}

# install NAME [EXTRAS]: NAME tells the installs apart, so that each is done once.
install() {
    # The path counts too: a virtual environment cannot be moved.
    if [ "$(cat "$venv/.root" 2>/dev/null)" != "$root" ] || ! "$venv/bin/python" -c '' 2>/dev/null; then
        find_python
        "$python" -m venv --clear "$venv" >&2 || exit 2
        echo "$root" >"$venv/.root"
    fi
    if ! cmp -s "$root/pyproject.toml" "$venv/.installed-$1"; then
        echo "Installing kernel-lsp into $venv ..." >&2
        "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --editable "$root${2:-}" >&2 || exit 2
        cp "$root/pyproject.toml" "$venv/.installed-$1"
        cp "$root/pyproject.toml" "$venv/.installed-run"
    fi
}
