"""The two ways to start a run: as a user does, and cheaply.

Both have `prepare(program, folder)`, and `start(folder, option, **streams)`, which is a context
manager. It gives the process and a function that signals it, and leaves nothing running.
"""

import contextlib
import os
import signal
import subprocess

import psutil

from hird_service.operations.running.launcher import emulator_command, emulator_environment
from tests.concurrency.evidence import LOG
from tests.support import wait_until
from tests.support.waiting import PATIENCE_SECONDS

_DUMP_SECONDS = 5
# Smaller tables and fewer threads start faster. There is still a scheduler for each core.
_SMALL = ("+P", "32768", "+Q", "1024", "+SDcpu", "1", "+SDio", "4")

# Starting OTP's kernel application is half the cost of a short run. This boot script starts only
# the three servers that the runtime uses, makes the table in which OTP's crash reports look for
# settings, and runs the program. As that never returns, `init` goes on loading modules on demand.
_WRITE_BOOT_SCRIPT = """
    Script = [
        {path, [filename:join(code:lib_dir(App), ebin) || App <- [kernel, stdlib]]},
        {primLoad, [error_handler, logger, os, lists, maps, proplists, erl_features]},
        {kernel_load_completed},
        %% On OTP 25, `init' would otherwise do this while it loads a module, and wait for itself.
        {apply, {erl_features, enabled, []}},
        {apply, {ets, new, [ac_tab, [named_table]]}},
        {kernelProcess, logger, {logger_server, start_link, []}},
        {kernelProcess, file_server_2, {file_server, start_link, []}},
        {kernelProcess, standard_error, {standard_error, start_link, []}},
        {progress, started},
        {apply, {hang_dump, start, []}},
        {apply, {hird_boot, run, []}}
    ],
    ok = file:write_file("short.boot", term_to_binary({script, {"short", "1"}, Script})),
    halt().
"""


def write_short_boot(erl, folder):
    """Return the script's name, as `-boot` takes it."""
    command = [erl, "-noinput", "-eval", _WRITE_BOOT_SCRIPT]
    subprocess.run(command, cwd=folder, check=True, timeout=PATIENCE_SECONDS)
    return str(folder / "short")


class ThroughCommand:
    """The installed `hird run`, with real signals."""

    def __init__(self, hird):
        self._hird = hird

    def prepare(self, program, folder):
        done = self._hird("build", "main.hird", cwd=folder)
        assert done.returncode == 0, done.stderr

    @contextlib.contextmanager
    def start(self, folder, option, **streams):
        process = self._hird.start("run", "main.hird", f"--{option}", LOG, cwd=folder, **streams)
        try:
            yield process, lambda number: _signal_group(process, number)
        finally:
            _signal_group(process, signal.SIGKILL)
            process.wait()
            wait_until(lambda: not _has_members(process.pid), "the emulator to die")


class Directly:
    """The emulator alone, with signals through the pipe that `hird run` would hold."""

    def __init__(self, builder, boot=None):
        self._builder = builder
        self._boot = boot

    def prepare(self, program, folder):
        self._builder.build(program, folder / "beams")

    @contextlib.contextmanager
    def start(self, folder, option, **streams):
        control, relay = os.pipe()
        flag = "-hird_" + option.replace("-", "_")
        command = emulator_command(self._builder.erl, "beams", control, [flag, LOG])
        if self._boot:
            command[command.index("-boot") + 1] = self._boot
            command[1:1] = _SMALL
        process = subprocess.Popen(
            command,
            cwd=folder,
            env={**emulator_environment(), "ERL_CRASH_DUMP_SECONDS": str(_DUMP_SECONDS)},
            stdin=subprocess.PIPE,
            pass_fds=[control],
            start_new_session=True,
            **streams,
        )

        def send(number):
            if number == signal.SIGKILL:
                process.kill()
            else:
                os.write(relay, bytes([number]))

        try:
            yield process, send
        finally:
            process.stdin.close()  # see `hang_dump.erl`
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_DUMP_SECONDS)
            process.kill()
            process.wait()
            os.close(control)
            os.close(relay)


def _signal_group(process, number):
    """Ctrl-C and a kill reach the emulator too. A service manager's SIGTERM need not."""
    if number == signal.SIGTERM:
        process.terminate()
    elif process.poll() is None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, number)


def _has_members(group):
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.NoSuchProcess, ProcessLookupError):
            if os.getpgid(process.pid) == group and (
                process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
            ):
                return True
    return False
