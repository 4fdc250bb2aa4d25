"""Applying one repairer to the diagnostics of a small program."""

from hird_queries.repairs.catalogue import REPAIRS
from hird_queries.repairs.site import site_of
from tests.support.project import Project


def plans(repair_id, project):
    """The repair's answer for each diagnostic of a code that it lists."""
    (repair,) = [repair for repair in REPAIRS if repair.id == repair_id]
    found = [placed for placed in project.check() if placed.diagnostic.code in repair.codes]
    assert found, project.check()
    return [repair.repairer()(project.db, site_of(project.db, placed)) for placed in found]


def program(app, **others):
    return Project({f"{stem}.hird": text for stem, text in {"app": app, **others}.items()})


def repaired(repair_id, app, *, read="app", left=(), **others):
    """The text of `read` after the first diagnostic's plan, which leaves only the codes `left`."""
    project = program(app, **others)
    plan = plans(repair_id, project)[0]
    assert plan.id == repair_id
    texts = dict(project.files)
    for edit in reversed(plan.edits):
        name = f"{edit.module.lower()}.hird"
        texts[name] = texts[name][: edit.start] + edit.text + texts[name][edit.end :]
    for name, text in texts.items():
        project.write(name, text)
    assert [placed.diagnostic.code for placed in project.check()] == list(left), texts
    return texts[f"{read}.hird"]


def offered(repair_id, app, **others):
    return any(plans(repair_id, program(app, **others)))
