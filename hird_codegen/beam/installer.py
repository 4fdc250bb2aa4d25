"""Installing the managed Erlang from conda-forge.

A conda package has its own path written into it, so it cannot be unpacked in one place and
renamed. Each attempt gets a fresh folder instead, and becomes the managed copy in one step, when a
link to it appears. A folder that the link does not name is a leftover.
"""

from __future__ import annotations

import asyncio
import importlib.util
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Final

from filelock import FileLock, Timeout

from hird_codegen.beam.toolchain import OLDEST_OTP, Erlang, Report, find_managed, managed_link

_ATTEMPT_PREFIX: Final = "otp-"
_BOOT_SECONDS: Final = 60


class InstallError(Exception):
    """Nothing was installed. The message is for the user."""


def install_erlang(env: Mapping[str, str], channel: str, report: Report) -> Erlang:
    """Return the managed copy, installing it first unless it is there already."""
    if installed := find_managed(env):
        return installed
    if importlib.util.find_spec("rattler") is None:
        raise InstallError(
            "installing Erlang needs the `toolchain` extra, which is not installed.\n"
            "Add it with `pip install py-rattler` in the environment that holds `hird`."
        )
    link = managed_link(env)
    try:
        link.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(link.with_name("install.lock"))
        try:
            lock.acquire(blocking=False)
        except Timeout:
            report("Waiting for another install to finish", 0, None)
            lock.acquire()
        try:
            return find_managed(env) or _install_alone(env, channel, report)
        finally:
            lock.release()
    except OSError as error:
        raise InstallError(f"cannot install into {link.parent}: {error}") from error


def _install_alone(env: Mapping[str, str], channel: str, report: Report) -> Erlang:
    link = managed_link(env)
    link.unlink(missing_ok=True)
    for leftover in link.parent.glob(f"{_ATTEMPT_PREFIX}*"):
        shutil.rmtree(leftover, ignore_errors=True)
    with _attempt(link.parent) as prefix:
        downloads = prefix / ".downloads"
        asyncio.run(_fetch(channel, prefix, downloads, report))
        shutil.rmtree(downloads)
        _require_boot(prefix / "bin" / "erl", env)
        prefix.chmod(0o755)
    link.symlink_to(prefix.name)
    installed = find_managed(env)
    assert installed is not None
    return installed


@contextmanager
def _attempt(parent: Path) -> Iterator[Path]:
    """A new folder that is removed unless the block completes, even if this process is killed."""
    folder = tempfile.mkdtemp(prefix=_ATTEMPT_PREFIX, dir=parent)
    with subprocess.Popen(
        ["/bin/sh", "-c", 'read -r keep || rm -rf -- "$0"', folder],
        env={"PATH": os.defpath},
        stdin=subprocess.PIPE,
        start_new_session=True,  # out of the reach of Ctrl-C
    ) as janitor:
        yield Path(folder)
        janitor.communicate(b"keep\n")


async def _fetch(channel: str, prefix: Path, downloads: Path, report: Report) -> None:
    from rattler import exceptions

    from hird_codegen.beam.conda import install_packages

    try:
        report(f"Looking for Erlang/OTP on {channel}", 0, None)
        await install_packages(channel, [f"erlang >={OLDEST_OTP}"], prefix, downloads, report)
    except exceptions.SolverError as error:
        raise InstallError(
            f"{channel} has no Erlang/OTP for this system: {error}\n"
            "Install it from your system's packages instead."
        ) from error
    except Exception as error:  # rattler's errors have no base class of their own
        raise InstallError(
            f"could not fetch Erlang/OTP from {channel}: {error}\n"
            "Check the network connection and the free disk space, then run the command again."
        ) from error


def _require_boot(erl: Path, env: Mapping[str, str]) -> None:
    try:
        subprocess.run(
            [erl, "-noshell", "-s", "erlang", "halt"],
            env={**env, "ERL_CRASH_DUMP_SECONDS": "0"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=_BOOT_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError) as error:
        reason = error.output if isinstance(error, subprocess.CalledProcessError) else error
        raise InstallError(
            f"the Erlang that was fetched does not start here: {str(reason).strip()}\n"
            "Install Erlang/OTP from your system's packages instead."
        ) from error
