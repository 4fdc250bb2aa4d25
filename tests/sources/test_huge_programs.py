"""Programs that are large in one way check, format, build and run, under a cap on memory."""

import resource

import pytest

from tests.support import THOROUGH

SCALE = 1 if THOROUGH else 20
ADDRESS_SPACE = 1 << 30
MAIN = 'fn main() → () = if answer() == {} then () else crash!("wrong")\n'


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))


def lets(count):
    links = "".join(f"let x{n + 1} = x{n} + 1 in\n" for n in range(count))
    return {"a": f"fn from(x0: Int) → Int =\n{links}x{count}\nfn answer() → Int = from(0)\n"}


def inferred(count):
    links = "".join(f"fn f{n}() = f{n + 1}() + 1\n" for n in range(count))
    return {"a": f"pub fn answer() = f0()\n{links}fn f{count}() = 0\n"}


def imports(count):
    links = {f"m{n}": f"use M{n + 1}\npub fn f() = M{n + 1}.f() + 1\n" for n in range(count)}
    return {"a": "use M0\nfn answer() = M0.f()\n", **links, f"m{count}": "pub fn f() = 0\n"}


def constructors(count):
    names = [f"C{n + 1}" for n in range(count)]
    arms = "".join(f"{name} → {name[1:]},\n" for name in names)
    numbered = f"fn number(t: T) → Int = match t {{\n{arms}}}\n"
    return {"a": f"type T = {' | '.join(names)}\n{numbered}fn answer() = number(C{count})\n"}


def digits(count):
    """With a byte order mark and CRLF, and always past Python's limit on `int`."""
    return {"a": f"\ufefffn answer() =\r\n  1{'0' * 4999} - {'9' * 4999} + {count - 1}\r\n"}


def write(folder, files):
    for stem, text in files.items():
        (folder / f"{stem}.hird").write_bytes(text.encode())


@pytest.mark.parametrize(
    ("make", "count"),
    [(lets, 10_000), (inferred, 5000), (imports, 2000), (constructors, 1000), (digits, 5000)],
)
def test_it_simply_works(hird, tmp_path, make, count):
    count //= SCALE**2 if make is imports else SCALE  # each module costs the Erlang compiler much
    files = make(count)
    write(tmp_path, {**files, "a": files["a"] + MAIN.format(count)})
    for command in ("fmt", "run") if SCALE > 1 else ("check", "fmt", "build", "run"):
        done = hird(command, timeout=600)
        assert done.returncode == 0, done.stderr[-2000:]


def test_a_long_chain_of_inference_needs_little_address_space(hird, tmp_path):
    write(tmp_path, inferred(max(5000 // SCALE, 1000)))
    done = hird("check", "--no-daemon", "--no-cache", preexec_fn=capped)
    assert (done.returncode, done.stderr) == (0, "checked 1 module(s)\n")
