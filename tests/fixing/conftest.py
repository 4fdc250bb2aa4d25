import pytest

from hird_service.base.follow_up import carry_out
from hird_service.cli.dispatch import dispatch
from hird_service.operations.request import Request
from hird_service.workspace.warm import WarmState
from tests.support.schemas import valid


class Folder:
    """Runs commands on a folder in this process, as the client does without a daemon."""

    def __init__(self, path):
        self.path = path
        self.warm = WarmState()

    def write(self, **files):
        for stem, text in files.items():
            (self.path / f"{stem}.hird").write_bytes(text.encode())

    def read(self, stem):
        return (self.path / f"{stem}.hird").read_bytes().decode()

    def run(self, *argv, before_writing=lambda: None):
        out, err = [], []
        request = Request(
            str(self.path), {}, out.append, err.append, False, False, 100, self.warm, no_cache=True
        )
        status = dispatch(argv, request)
        if not isinstance(status, int):
            before_writing()
            status = carry_out(status, out.append, err.append)
        return status, "".join(out), "".join(err)

    def fix(self, *flags, **options):
        """The answer of `hird fix --json`, held to its schema and its exit status."""
        status, out, _ = self.run("fix", "--json", *flags, **options)
        planning = "--plan" in flags
        answer = valid("error" if status == 2 else "fix-plan" if planning else "fix", out)
        assert status in (2, 0 if answer["ok"] or planning else 1)
        return answer


@pytest.fixture
def folder(tmp_path):
    made = Folder(tmp_path)
    yield made
    made.warm.close()
