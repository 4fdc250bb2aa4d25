"""Installing conda packages into a folder. Only with the `toolchain` extra can it be imported."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import rattler

if TYPE_CHECKING:
    from hird_codegen.beam.downloads import DownloadMeter


async def install_packages(
    channel: str,
    packages: Sequence[str],
    prefix: Path,
    downloads: Path,
    meter_for: Callable[[Sequence[rattler.RepoDataRecord]], DownloadMeter] | None = None,
) -> None:
    """No script of theirs is run. Raises rattler's errors, which share no base class."""
    client = rattler.Client.default_client()
    records = await rattler.solve(
        [channel],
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
        reporter=meter_for(records) if meter_for else None,
    )
