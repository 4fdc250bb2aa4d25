"""The warm Erlang compiler and the cache of its results."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from hird_codegen.beam.cache import BuildCache, cache_folder
from hird_codegen.beam.compiler import ErlangCompiler
from hird_codegen.beam.toolchain import find_erlang
from hird_codegen.beam.units import BuildError, Compiled, Unit

EMPTY = Unit("a", b"-module(a).\n")


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def test_one_emulator_serves_many_batches_and_is_replaced_if_it_dies(tmp_path):
    erl = find_erlang(os.environ).erl
    compiler = ErlangCompiler(script(tmp_path / "erl", f'echo $$ >"$PID_FILE"; exec "{erl}" "$@"'))
    env = {**os.environ, "PID_FILE": str(tmp_path / "pid"), "ERL_FLAGS": "-s erlang halt"}
    try:
        first = compiler.compile([EMPTY, Unit("b", b"-module(c)."), Unit("queue", b"")], env)
        assert first["a"].beam.startswith(b"FOR1")
        assert not first["b"].beam and "named c" in first["b"].messages
        assert not first["queue"].beam and "rename" in first["queue"].messages
        assert (compiler.compile([EMPTY], env)["a"], compiler.boots) == (first["a"], 1)

        pid = int((tmp_path / "pid").read_text())
        os.kill(pid, signal.SIGKILL)
        os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
        assert (compiler.compile([EMPTY], env)["a"], compiler.boots) == (first["a"], 2)
    finally:
        compiler.close()


def test_the_emulator_cleans_up_after_a_killed_owner(tmp_path, wait_until):
    owner = (
        "import os\n"
        "from hird_codegen.beam import compiler, toolchain, units\n"
        "warm = compiler.ErlangCompiler(toolchain.find_erlang(os.environ).erl)\n"
        "warm.compile([units.Unit('a', b'-module(a).')], os.environ)\n"
        "assert os.listdir(os.environ['TMPDIR'])\n"
        "os.kill(os.getpid(), 9)\n"
    )
    result = subprocess.run([sys.executable, "-c", owner], env={**os.environ, "TMPDIR": tmp_path})
    assert result.returncode == -signal.SIGKILL
    wait_until(lambda: not os.listdir(tmp_path), "the scratch folder to go")


@pytest.mark.parametrize("body", ["echo no luck >&2; exit 3", "echo no luck; exit 3"])
def test_a_broken_erl_is_quoted(tmp_path, body):
    with pytest.raises(BuildError, match="stopped with status 3: no luck"):
        ErlangCompiler(script(tmp_path / "erl", body)).compile([EMPTY], os.environ)


def test_an_entry_is_for_one_source_and_one_erlang(tmp_path):
    compiled = Compiled(b"FOR1\0", "a warning\n")
    BuildCache(tmp_path, "one").put(EMPTY, compiled)
    assert BuildCache(tmp_path, "one").get(EMPTY) == compiled
    assert BuildCache(tmp_path, "another").get(EMPTY) is None
    assert BuildCache(tmp_path, "one").get(Unit("a", EMPTY.source + b" ")) is None


@pytest.mark.parametrize(
    ("env", "folder"),
    [
        ({"HIRD_CACHE_DIR": "mine", "XDG_CACHE_HOME": "/x"}, Path("/cwd/mine")),
        ({"XDG_CACHE_HOME": "/x", "HOME": "/h"}, Path("/x/hird")),
        ({"XDG_CACHE_HOME": "", "HOME": "/h"}, Path("/h/.cache/hird")),
        ({}, None),
    ],
)
def test_the_cache_folder(env, folder):
    assert cache_folder(env, "/cwd") == folder
