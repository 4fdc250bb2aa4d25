import os
from pathlib import Path

import pytest

from hird_codegen.beam.toolchain import find_erlang
from tests.std.std_emulator import Emulator
from tests.support import Hird


@pytest.fixture(scope="session")
def emulator(tmp_path_factory, build_cache):
    """The pure modules and `callers.hird`, built by `hird build` and running."""
    folder = tmp_path_factory.mktemp("std")
    built = Hird(folder, build_cache)("build", Path(__file__).with_name("callers.hird"))
    assert built.returncode == 0, built.stderr
    running = Emulator(find_erlang(os.environ).erl, folder / "_build/hird")
    yield running
    running.close()


@pytest.fixture(scope="session")
def callers(emulator):
    return emulator.module("callers")
