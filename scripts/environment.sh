# Sourced by the other scripts: keeps what the checkout has installed in step with what it declares.

# The real path, so that a link to the checkout, such as Neovim's, shares its .venv.
root=$(cd -P -- "$(dirname -- "$0")/.." && pwd -P)
venv=$root/.venv
tools=$root/.tools
extension=$root/vscode-extension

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
# -P keeps Python from importing from the working directory, which may be anybody's repository.
install() {
    # The path counts too: a virtual environment cannot be moved.
    if [ "$(cat "$venv/.root" 2>/dev/null)" != "$root" ] || ! "$venv/bin/python" -c '' 2>/dev/null; then
        find_python
        "$python" -P -m venv --clear "$venv" >&2 || exit 2
        echo "$root" >"$venv/.root"
    fi
    if ! cmp -s "$root/pyproject.toml" "$venv/.installed-$1"; then
        echo "Installing kernel-lsp into $venv ..." >&2
        "$venv/bin/python" -P -m pip install --quiet --disable-pip-version-check --editable "$root${2:-}" >&2 || exit 2
        cp "$root/pyproject.toml" "$venv/.installed-$1"
        cp "$root/pyproject.toml" "$venv/.installed-run"
    fi
}

install_npm_packages() {
    if ! cmp -s "$extension/package-lock.json" "$extension/node_modules/.installed"; then
        if ! command -v npm >/dev/null; then
            echo "The VS Code extension needs Node.js 20 or later, with npm." >&2
            exit 2
        fi
        echo "Installing the extension's npm packages ..." >&2
        (cd "$extension" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >&2) || exit 2
        cp "$extension/package-lock.json" "$extension/node_modules/.installed"
    fi
}
