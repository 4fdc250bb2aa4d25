"""Install the programs that the editor tests drive, from conda-forge, into the folder named."""

import asyncio
import shutil
import sys
import tempfile
from pathlib import Path

import rattler

PACKAGES = ["helix 25.7.*", "nodejs 24.*", "nvim 0.12.*", "tree-sitter-cli 0.26.*"]


async def install(prefix: Path, downloads: Path) -> None:
    compiler = [] if shutil.which("cc") else ["c-compiler"]
    client = rattler.Client.default_client()
    records = await rattler.solve(
        ["conda-forge"],
        PACKAGES + compiler,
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
    if len(sys.argv) != 2:
        sys.exit("usage: install_tools.py FOLDER")
    with tempfile.TemporaryDirectory() as downloads:
        try:
            asyncio.run(install(Path(sys.argv[1]).resolve(), Path(downloads)))
        except Exception as error:  # rattler's errors have no base class of their own
            sys.exit(f"could not install the editor tools from conda-forge: {error}")


if __name__ == "__main__":
    main()
