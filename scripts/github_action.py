"""The check of `action.yml`, whose inputs are in the environment."""

import os
import shlex
import subprocess
import sys


def main() -> int:
    paths = [line.strip() for line in os.environ["PATHS"].splitlines() if line.strip()]
    try:
        arguments = shlex.split(os.environ["ARGS"])
    except ValueError as error:
        print(f"kernel-lsp: the input `args` cannot be read: {error}", file=sys.stderr)
        return 2

    def command(output_format: str) -> list[str]:
        names = [os.path.join(os.curdir, path) for path in paths]  # Or one could be taken for an option.
        return [sys.executable, "-P", "-m", "kernel_lsp", "check", "--output-format", output_format, *names, *arguments]

    status = subprocess.run(command("github"), check=False).returncode
    # Code scanning closes the alerts that a log lacks, so a run that could not check all must not leave one.
    if (name := os.environ["SARIF_FILE"]) and status in (0, 1):
        # This run is served from the cache, and what it has to say has been said.
        log = subprocess.run(command("sarif"), capture_output=True, check=False).stdout
        if log:
            os.makedirs(os.path.dirname(name) or os.curdir, exist_ok=True)
            with open(name, "wb") as file:
                file.write(log)
    return status


if __name__ == "__main__":
    sys.exit(main())
