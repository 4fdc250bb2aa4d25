"""Install conda-forge packages into a folder: those named, or the editors, shells and linters."""

import asyncio
import shutil
import sys
import tempfile
from pathlib import Path

from hird_codegen.beam.conda import install_packages

EDITOR_PACKAGES = ["helix 25.7.*", "nodejs 24.*", "nvim 0.12.*", "tree-sitter-cli 0.26.*"]
SHELL_PACKAGES = ["actionlint 1.7.*", "fish 4.*", "shellcheck 0.11.*", "zsh 5.*"]


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit("usage: install_tools.py FOLDER [PACKAGE...]")
    compiler = [] if shutil.which("cc") else ["c-compiler"]
    packages = sys.argv[2:] or EDITOR_PACKAGES + SHELL_PACKAGES + compiler
    prefix = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as downloads:
        try:
            asyncio.run(install_packages("conda-forge", packages, prefix, Path(downloads)))
        except Exception as error:  # rattler's errors have no base class of their own
            sys.exit(f"could not install {', '.join(packages)} from conda-forge: {error}")


if __name__ == "__main__":
    main()
