"""Hand-written Erlang modules, and compiling those that depend on more than their own text."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from hird_codegen.beam.output import write_reserved
from hird_codegen.beam.units import BuildError, Compiled, Unit


class Extern(NamedTuple):
    unit: Unit
    path: Path
    shown: str


def report_extern(extern: Extern, compiled: Compiled, say: Callable[[str], None]) -> None:
    """Pass on the compiler's messages, and fail if there is no BEAM file."""
    say(compiled.messages_at(extern.unit.name, extern.shown))
    if not compiled.beam:
        raise BuildError(f"the extern module {extern.shown} does not compile")


def compile_in_place(
    externs: Sequence[Extern],
    erl: Path,
    env: Mapping[str, str],
    out_dir: Path,
    shown_out_dir: str,
    say: Callable[[str], None],
) -> None:
    """Compile externs that include a header or name a parse transform, into reserved names.

    This may run the user's code, so it gets an emulator of its own, and nothing is cached.
    """
    from hird_codegen.beam.compiler import ErlangCompiler

    pending = {f"{extern.unit.name}.beam" for extern in externs}
    try:
        with _code_folder(out_dir, pending) as code, closing(ErlangCompiler(erl)) as compiler:
            for extern in sorted(externs, key=_may_need_a_transform):
                name = extern.unit.name
                _require_utf8_folder(extern)
                compiled = compiler.compile([extern.unit], env, (extern.path.parent, code))[name]
                report_extern(extern, compiled, say)
                (code / f"{name}.beam").write_bytes(compiled.beam)
                write_reserved(out_dir, shown_out_dir, f"{name}.beam", compiled.beam)
                pending.remove(f"{name}.beam")
    except OSError as failure:
        raise BuildError(f"cannot prepare to compile the externs: {failure}") from None
    finally:
        for stale in pending:
            with suppress(OSError):
                (out_dir / stale).unlink()


def _require_utf8_folder(extern: Extern) -> None:
    try:
        str(extern.path.parent).encode()
    except UnicodeError:
        reason = "Erlang cannot look for headers in a folder whose path is not UTF-8"
        raise BuildError(f"cannot compile the extern {extern.shown}: {reason}") from None


@contextmanager
def _code_folder(out_dir: Path, pending: set[str]) -> Iterator[Path]:
    """The output's modules, less those left by an earlier build, which a run may be loading."""
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="hird-code-") as folder:
        for beam in out_dir.glob("*.beam"):
            if beam.name not in pending:
                Path(folder, beam.name).symlink_to(beam)
        yield Path(folder)


def _may_need_a_transform(extern: Extern) -> bool:
    """A transform may itself be an extern, and then must be compiled before its users."""
    source = extern.unit.source
    return b"parse_transform(" not in source
