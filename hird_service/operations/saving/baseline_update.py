"""The follow-up of `hird effect-diff --update`."""

from __future__ import annotations

from hird_codegen.files import replace_file
from hird_service.base.follow_up import FollowUp

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from collections.abc import Callable


class Update(FollowUp):
    path: str
    shown: str
    document: str


def update(work: Update, _out: Callable[[str], None], err: Callable[[str], None]) -> int:
    try:
        replace_file(work["path"], work["document"].encode(), precious=True)
    except OSError as failure:
        from hird_service.report.printable import printable

        err(f"hird: cannot write the baseline {printable(work['shown'])}: {failure.strerror}\n")
        return 1
    return 0
