"""Adding rattler's per-package progress up to one figure. Needs the `toolchain` extra."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from rattler import RepoDataRecord
from rattler.install import InstallerReporter


class DownloadMeter(InstallerReporter):
    def __init__(
        self, records: Sequence[RepoDataRecord], report: Callable[[str, int, int | None], None]
    ) -> None:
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
