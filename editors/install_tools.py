"""Install conda-forge packages into a folder: those named, or the editors, shells and linters."""

import asyncio
import shutil
import sys
import tempfile
from pathlib import Path

import rattler

EDITOR_PACKAGES = ["helix 25.7.*", "nodejs 24.*", "nvim 0.12.*", "tree-sitter-cli 0.26.*"]
SHELL_PACKAGES = ["actionlint 1.7.*", "fish 4.*", "shellcheck 0.11.*", "zsh 5.*"]


async def install(packages: list[str], prefix: Path, downloads: Path) -> None:
    client = rattler.Client.default_client()
    records = await rattler.solve(
        ["conda-forge"],
        packages,
        gateway=rattler.Gateway(cache_dir=downloads / "index", client=client),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records,
        prefix,
        cache_dir=downloads / "packages",
        execute_link_scripts=False,
        show_progress=False,
        client=client,
    )


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit("usage: install_tools.py FOLDER [PACKAGE...]")
    compiler = [] if shutil.which("cc") else ["c-compiler"]
    packages = sys.argv[2:] or EDITOR_PACKAGES + SHELL_PACKAGES + compiler
    with tempfile.TemporaryDirectory() as downloads:
        try:
            asyncio.run(install(packages, Path(sys.argv[1]).resolve(), Path(downloads)))
        except Exception as error:  # rattler's errors have no base class of their own
            sys.exit(f"could not install {', '.join(packages)} from conda-forge: {error}")


if __name__ == "__main__":
    main()
