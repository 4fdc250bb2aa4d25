"""Each case gives exactly the diagnostics that its `// expect:` comments mark.

Most are fragments, so only those that mark some unused code are held to those warnings.
"""

import re

import pytest

from hird_queries.diagnostic import UNUSED
from hird_queries.ir.lower import lower
from hird_queries.sources import module_decls, module_name_of, program_modules
from tests.support.cases import CHECK_CASES, load_case

WITHOUT_IR = ("module", "use", "alias", "effect", "effect_alias")


def marked_in(files):
    return sorted(
        (module_name_of(name.removesuffix(".hird")), number, code)
        for name, text in files.items()
        for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1)
        for marks in re.findall(r"// expect:((?: [CP]\d{4})+)", line)
        for code in marks.split()
    )


@pytest.mark.parametrize("case", CHECK_CASES, ids=lambda path: path.stem)
def test_diagnostics_match_the_comments(case):
    project = load_case(case)
    marked = marked_in(project.files)
    found = [
        (item.module, project.position(item.module, item.diagnostic.start)[0], item.diagnostic.code)
        for item in project.check(unused=any(code in UNUSED for _, _, code in marked))
    ]
    assert sorted(found) == marked
    sound = all(item.diagnostic.severity == "warning" for item in project.check())
    for module in program_modules(project.db):
        for decl in module_decls(project.db, module):
            has_node = lower(project.db, decl) is not None  # must not raise, errors or not
            assert has_node or not sound or decl.kind in WITHOUT_IR
