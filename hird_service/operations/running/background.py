"""Starting a built program away from the user's terminal."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Sequence

from hird_service.operations.running.launcher import emulator_command, emulator_environment


def start_in_background(
    erl: str, out_dir: str, arguments: list[str], *, stdout: int, inherited: Sequence[int] = ()
) -> tuple[subprocess.Popen[bytes], int]:
    """Return the emulator, and the descriptor that relays signals to it.

    The caller closes that once the program has ended: to the emulator, its closing says that this
    process has died. It has a session of its own, so it hears of a Ctrl-C only from the relay.
    """
    control, relay = os.pipe()
    try:
        process = subprocess.Popen(
            emulator_command(erl, out_dir, control, arguments),
            env=emulator_environment(),
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.PIPE,
            pass_fds=[control, *inherited],
            start_new_session=True,
        )
    except BaseException:
        os.close(relay)
        raise
    finally:
        os.close(control)
    return process, relay


def exit_status(process: subprocess.Popen[bytes]) -> int:
    """Wait for it, and return the status as a shell would give it."""
    status = process.wait()
    return status if status >= 0 else 128 - status
