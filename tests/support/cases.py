"""The conformance programs, as in-memory projects."""

from hird_queries.resolve.imports import imported_modules
from hird_queries.sources import module_name_of, program_modules
from tests.support import REPO
from tests.support.project import Project

CHECK_CASES = sorted((REPO / "conformance" / "check").iterdir())


def load_case(case):
    """A directory's files, or one file with the siblings that it imports."""
    folder = case if case.is_dir() else case.parent
    siblings = {module_name_of(path.stem): path for path in folder.glob("*.hird")}
    project, wanted = Project(), list(siblings.values()) if case.is_dir() else [case]
    while wanted:
        for path in wanted:
            project.write(path.name, path.read_bytes().decode())
        names = {n for m in program_modules(project.db) for n in imported_modules(project.db, m)}
        wanted = [
            siblings[n] for n in names & set(siblings) if siblings[n].name not in project.files
        ]
    return project
