"""A program held in memory and edited step by step on one database."""

from pathlib import PurePath

from hird_queries import sources
from hird_queries.check import program_diagnostics
from hird_queries.diagnostic import UNUSED
from hird_service.workspace.standard import standard_database
from tests.support.stack import deep_recursion


class Project:
    def __init__(self, files=None):
        self.db = standard_database()
        self.files = {}
        for name, text in (files or {}).items():
            self.write(name, text)

    def write(self, name, text):
        self.files[name] = text
        sources.set_module(self.db, _module_of(name), name, text)
        self._set_program()

    def replace(self, name, old, new):
        """Replace the one occurrence of `old`."""
        count = self.files[name].count(old)
        assert count == 1, f"{old!r} occurs {count} times in {name}"
        self.write(name, self.files[name].replace(old, new))

    def delete(self, name):
        del self.files[name]
        sources.remove_module(self.db, _module_of(name))
        self._set_program()

    def check(self, unused=False):
        """Return the program's diagnostics, reusing all that earlier checks left.

        Most tests are of fragments that nothing calls, so warnings of that must be asked for.
        """
        with deep_recursion():
            found = program_diagnostics(self.db)
        return tuple(it for it in found if unused or it.diagnostic.code not in UNUSED)

    def check_from_scratch(self, unused=False):
        return Project(self.files).check(unused)

    def trace(self):
        return self.db.trace()

    def position(self, module, offset):
        """The line and column of an offset in a module's text."""
        return sources.source_file(self.db, module).lines.position(offset)

    def _set_program(self):
        sources.set_program(self.db, tuple(sorted(map(_module_of, self.files))))


def _module_of(name):
    return sources.module_name_of(PurePath(name).stem)
