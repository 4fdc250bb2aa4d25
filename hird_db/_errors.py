"""What the engine raises."""

from hird_db._memo import Memo


class Cancelled(BaseException):
    """`Database.should_cancel` asked for the read to stop. Reading again resumes the work.

    Not an `Exception`, so that a query's broad `except` cannot swallow it.
    """


class TooDeep(BaseException):
    """Unwinds a stage of a long chain. Unlike `Cancelled`, it never leaves the engine."""

    def __init__(self, unwound: list[Memo], wanted: Memo) -> None:
        self.unwound = unwound
        self.wanted = wanted


class CycleError(Exception):
    """A query needs its own result. `queries` lists the loop, starting at the repeated one."""

    def __init__(self, queries: list[str]) -> None:
        super().__init__("query cycle: " + " → ".join([*queries, queries[0]]))
        self.queries = queries


class MisuseError(Exception):
    """A query broke a rule of the engine, such as setting an input. Always a bug in the query."""
