"""Installing conda packages into a folder. Only with the `toolchain` extra can it be imported."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import rattler
from rattler.install import InstallerReporter

from hird_codegen.beam.toolchain import Report


class _DownloadMeter(InstallerReporter):
    """Adds rattler's per-package progress up to one figure."""

    def __init__(self, records: Sequence[rattler.RepoDataRecord], report: Report) -> None:
        version = next(record.version for record in records if record.name.normalized == "erlang")
        self._step = f"Installing Erlang/OTP {version}"
        self._total = sum(record.size or 0 for record in records) or None
        self._fetched: dict[int, int] = {}
        self._report = report
        report(self._step, 0, self._total)

    def on_populate_cache_start(self, operation: int, package_name: str) -> int:
        return operation

    def on_download_start(self, cache_entry: int) -> int:
        return cache_entry

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        self._fetched[download_idx] = progress
        self._report(self._step, sum(self._fetched.values()), self._total)


async def install_packages(
    channel: str,
    packages: Sequence[str],
    prefix: Path,
    downloads: Path,
    report: Report | None = None,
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
        # mypy takes the callbacks that do nothing by default for abstract ones.
        reporter=_DownloadMeter(records, report) if report else None,  # type: ignore[abstract]
    )
