"""Reading a saved `--plan` document, which anyone may have edited."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NoReturn, TypeVar

from hird_queries.repairs.model import LEVELS, Edit, Plan
from hird_queries.repairs.patching import joined
from hird_service.base.errors import CommandError
from hird_service.operations.saving.rewriting import content_hash
from hird_service.report.envelope import Json
from hird_service.workspace.program import Program

T = TypeVar("T")

_NOUNS = {dict: "an object", list: "a list", str: "a string", int: "a whole number"}


class PlanReader:
    """Raises `invalid_plan` or `stale_plan`, naming the field at fault."""

    def __init__(self, program: Program, cwd: str, shown: str) -> None:
        self._program = program
        self._cwd = cwd
        self._shown = shown
        self._modules = {
            program.path_of(module): module
            for module, source in program.view.items()
            if not source.package.prefix  # no plan may edit a dependency
        }
        self._hashed: dict[str, _Bytes] = {}

    def read(self, data: bytes) -> list[tuple[Json, Plan]]:
        """Each plan, after the reference to its diagnostic."""
        try:
            document = self._expect(json.loads(data), dict, "the document")
        except (ValueError, RecursionError) as failure:
            self._refuse(f"it is not JSON: {failure}")
        if self._expect(document.get("schema_version", 1), int, "`schema_version`") != 1:
            self._refuse(f"its `schema_version` is {document['schema_version']}, not 1")
        entries = self._field(document, "", "plans", list)
        for file, digest in self._expect(document.get("files", {}), dict, "`files`").items():
            self._verify(file, self._expect(digest, str, f"the hash of {file}"))
        return [self._entry(entry, f"plans[{at}]") for at, entry in enumerate(entries)]

    def _verify(self, file: str, digest: str) -> None:
        module = self._source_at(file)
        source = self._program.view[module]
        data = source.text.encode()
        # A file without a text must never be taken for an empty one, and overwritten.
        if source.problems or content_hash(data) != digest:
            message = f"{file} has changed since the plan was made; run `hird fix --plan` again"
            raise CommandError(message, "stale_plan")
        self._hashed[module] = _Bytes(data)

    def _entry(self, entry: object, where: str) -> tuple[Json, Plan]:
        named = self._field(entry, where, "diagnostic", dict)
        kinds = {"code": str, "file": str, "line": int, "column": int}
        reference: Json = {
            key: self._field(named, f"{where}.diagnostic", key, kind) for key, kind in kinds.items()
        }
        if (module := self._module_at(named["file"])) is not None:
            reference["file"] = self._program.path_of(module)
        plan, where = self._field(entry, where, "plan", dict), f"{where}.plan"
        if plan.get("safety") not in LEVELS:
            self._refuse(f"`{where}.safety` must be one of {', '.join(LEVELS)}")
        edits = sorted(
            self._edits(plan, where), key=lambda edit: (edit.module, edit.start, edit.end)
        )
        if any(one.module == two.module and one.end > two.start for one, two in pairwise(edits)):
            self._refuse(f"the edits of `{where}` overlap")
        summary = self._expect(plan.get("summary", ""), str, f"`{where}.summary`")
        repair = self._field(plan, where, "id", str)
        return reference, Plan(repair, plan["safety"], summary, joined(edits))

    def _edits(self, plan: object, plan_path: str) -> Iterator[Edit]:
        for at, edit in enumerate(self._field(plan, plan_path, "edits", list)):
            where = f"{plan_path}.edits[{at}]"
            file = self._field(edit, where, "file", str)
            module = self._source_at(file)
            if module not in self._hashed:
                self._refuse(f"`files` has no hash for {file}")
            start, end = (self._offset(edit, where, module, f"{s}_byte") for s in ("start", "end"))
            if start > end:
                self._refuse(f"`{where}` ends before it starts")
            text = self._field(edit, where, "text", str)
            fits = {"insert": start == end, "delete": not text, "replace": True}
            if not fits.get(str(edit.get("kind", "replace"))):
                self._refuse(f"`{where}.kind` does not agree with its offsets and text")
            yield Edit(module, start, end, text)

    def _offset(self, edit: object, where: str, module: str, key: str) -> int:
        offset, stored = self._field(edit, where, key, int), self._hashed[module]
        if not 0 <= offset <= len(stored.data):
            self._refuse(f"`{where}.{key}` is {offset}, but the file has {len(stored.data)} bytes")
        try:
            return stored.characters_before(offset)
        except UnicodeDecodeError:
            self._refuse(f"`{where}.{key}` is {offset}, which is inside a character")

    def _module_at(self, file: str) -> str | None:
        """The plan may have been made with another spelling of INPUT."""
        if file not in self._modules and "\0" not in file:
            module = self._program.module_at(os.path.join(self._cwd, file))
            if module is not None and not self._program.view[module].package.prefix:
                self._modules[file] = module
        return self._modules.get(file)

    def _source_at(self, file: str) -> str:
        if (module := self._module_at(file)) is None:
            self._refuse(f"{file} is not a source of this program")
        return module

    def _field(self, holder: object, where: str, key: str, kind: type[T]) -> T:
        fields: dict[str, Any] = self._expect(holder, dict, f"`{where}`")
        return self._expect(fields.get(key), kind, f"`{where}.{key}`" if where else f"`{key}`")

    def _expect(self, value: object, kind: type[T], what: str) -> T:
        if not isinstance(value, kind) or isinstance(value, bool):
            self._refuse(f"{what} must be {_NOUNS[kind]}")
        if isinstance(value, str) and value != value.encode(errors="replace").decode():
            self._refuse(f"{what} holds half of a surrogate pair")
        return value

    def _refuse(self, reason: str) -> NoReturn:
        raise CommandError(f"cannot use the plan in {self._shown}: {reason}", "invalid_plan")


class _Bytes:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self._mark = (0, 0)

    def characters_before(self, offset: int) -> int:
        """Edits come roughly in order, so this counts from the last answer."""
        mark, count = self._mark
        distance = len(self.data[min(mark, offset) : max(mark, offset)].decode())
        self._mark = (offset, count + (distance if offset >= mark else -distance))
        return self._mark[1]
