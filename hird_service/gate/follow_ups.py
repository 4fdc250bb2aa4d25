"""What `effect-diff` leaves to the user's own process. Import nothing slow."""

from __future__ import annotations

import os
import stat

from hird_service.follow_up import FollowUp, carry_out

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from collections.abc import Callable

    Write = Callable[[str], None]


class Update(FollowUp):
    path: str
    shown: str
    document: str


class AskHere(FollowUp):
    argv: list[str]


def ask_here(work: AskHere, out: Write, err: Write) -> int:
    """Run the command without the daemon, since a pipe can be read only once, and only here."""
    from hird_service.asking import Asker

    asker = Asker(no_daemon=True)
    try:
        outcome = asker.ask(work["argv"], out, err)
    finally:
        asker.close()
    return outcome if isinstance(outcome, int) else carry_out(outcome, out, err)


def update(work: Update, out: Write, err: Write) -> int:
    from hird_service.report.printable import printable

    try:
        _replace(os.path.realpath(work["path"]), work["document"].encode())
    except OSError as failure:
        err(f"hird: cannot write the baseline {printable(work['shown'])}: {failure.strerror}\n")
        return 1
    return 0


def _replace(path: str, data: bytes) -> None:
    """A reader, or a crash, finds all of the old content or all of the new."""
    from contextlib import suppress

    draft = os.path.join(os.path.dirname(path), f".hird-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            with suppress(FileNotFoundError):
                old = os.stat(path)
                with suppress(OSError, AttributeError):  # only root may give a file away
                    os.chown(draft, old.st_uid, old.st_gid)
                os.chmod(draft, stat.S_IMODE(old.st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(draft)
        raise
