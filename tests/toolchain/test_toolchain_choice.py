"""Which Erlang is used, and what the user is told when there is none."""

import os
import subprocess

import pytest

from hird_codegen.beam.toolchain import find_erlang
from hird_codegen.resources import demo_dir


def lay_out_erlang(root, version):
    (root / "releases" / version[:2]).mkdir(parents=True, exist_ok=True)
    (root / "releases" / version[:2] / "OTP_VERSION").write_text(f"{version}\n")
    erl = root / "bin" / "erl"
    erl.parent.mkdir(exist_ok=True)
    erl.touch(0o755)
    return erl


@pytest.fixture
def bare(tmp_path):
    """The environment of a machine with no Erlang."""
    return {"HIRD_ERL": "", "PATH": str(tmp_path / "system/bin"), "XDG_DATA_HOME": str(tmp_path)}


def test_the_variable_comes_before_the_path_and_that_before_the_managed_copy(hird, tmp_path, bare):
    def status(**more):
        return hird("toolchain", "status", env={**bare, **more}).stdout.splitlines()

    managed = lay_out_erlang(tmp_path / "hird/erlang/current", "27.1")
    assert status() == [f"Erlang/OTP 27.1 at {managed} (the managed copy)"]
    system = lay_out_erlang(tmp_path / "system", "25.3")
    assert status() == [
        f"Erlang/OTP 25.3 at {system} (found on PATH)",
        f"not used: Erlang/OTP 27.1 at {managed} (the managed copy)",
    ]
    named = lay_out_erlang(tmp_path / "my ðtp", "26.0")
    assert status(HIRD_ERL=named)[0] == f"Erlang/OTP 26.0 at {named} (named by HIRD_ERL)"


@pytest.mark.parametrize(
    "command",
    [("toolchain", "status"), *[(name, demo_dir() / "hello.hird") for name in ("build", "run")]],
    ids=lambda command: command[0],
)
def test_with_none_one_message_offers_both_ways_and_nothing_is_fetched(hird, bare, command):
    done = hird(*command, env=bare)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.count("hird toolchain install") == done.stderr.count("apt install") == 1
    assert not (hird.cwd / "hird").exists()


def test_checking_needs_none(hird, bare):
    assert hird("check", demo_dir() / "hello.hird", env=bare).returncode == 0


def test_a_wrong_variable_is_reported_rather_than_passed_over(hird, tmp_path, bare):
    lay_out_erlang(tmp_path / "system", "25.3")
    done = hird("toolchain", "status", env={**bare, "HIRD_ERL": tmp_path})
    assert done.returncode == 1
    assert f"HIRD_ERL is set to `{tmp_path}`, which is not an executable file" in done.stderr


def test_an_old_release_is_refused_by_name(hird, tmp_path, bare):
    lay_out_erlang(tmp_path / "system", "24.3.4")
    done = hird("toolchain", "status", env=bare)
    assert done.returncode == 1
    assert "Erlang/OTP 24.3.4, which is too old" in done.stderr


def test_the_identity_follows_an_upgrade_in_place(tmp_path, bare):
    erl = lay_out_erlang(tmp_path / "system", "25.3")
    before = find_erlang(bare).identity
    assert find_erlang(bare).identity == before
    (erl.parents[1] / "releases/25/OTP_VERSION").write_text("25.3.1\n")
    assert find_erlang(bare).identity != before


def test_the_version_read_from_disk_is_the_emulators_own():
    erlang = find_erlang(os.environ)
    ask = "io:put_chars(erlang:system_info(otp_release)), halt()."
    release = subprocess.check_output([erlang.erl, "-noshell", "-eval", ask], text=True)
    assert erlang.version.split(".")[0] == release
