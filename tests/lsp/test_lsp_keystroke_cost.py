"""Until the edited file's diagnostics go out, a keystroke touches nothing else of the program."""

import json
import os

from hird_service.lsp.diagnostics import Publisher
from hird_service.lsp.editor import Editor
from hird_service.lsp.inbox import Inbox
from hird_service.warm import WarmState


def test_a_keystroke_looks_at_no_file_and_checks_one_declaration(tmp_path, monkeypatch):
    for n in range(50):
        (tmp_path / f"m{n}.hird").write_text("use Core\nfn f() → Int = Core.one()\n")
    uri, sent, looked_at = (tmp_path / "core.hird").as_uri(), [], []
    editor = Editor(WarmState(), lambda directories: None)
    publisher = Publisher(editor, Inbox(), lambda body: sent.append(json.loads(body)["params"]))
    buffer = editor.open(uri, "pub fn one() → Int = 1\nfn other() → Int = 2\n", 1)
    publisher.publish_others()
    before, stat = buffer.folder.workspace.stats(), os.stat

    with monkeypatch.context() as patch:
        patch.setattr(os, "stat", lambda path: looked_at.append(path) or stat(path))
        digit = {"start": {"line": 0, "character": 21}, "end": {"line": 0, "character": 22}}
        publisher.note_edit(editor.change(uri, [{"range": digit, "text": '"x"'}], 2))
        publisher.publish_edited()

    after = buffer.folder.workspace.stats()
    ran = {name: after[name].executed - before[name].executed for name in before}
    assert (ran["check_declaration"], ran["program_diagnostics"]) == (1, 0)
    assert looked_at == [tmp_path]
    (published,) = sent
    assert [diagnostic["code"] for diagnostic in published["diagnostics"]] == ["C0001"]
