"""Building many programs cheaply: one warm checker and one warm Erlang compiler serve them all."""

import os

from hird_codegen.beam.cache import BuildCache
from hird_codegen.beam.compiler import ErlangCompiler
from hird_codegen.beam.toolchain import find_erlang
from hird_codegen.beam.units import Unit, support_library
from hird_codegen.erlang.program import erlang_program
from tests.concurrency.programs import WORLD
from tests.support.project import Project
from tests.support.stack import deep_recursion

# Optimising a program that runs for a moment would cost more than all its runs.
_UNOPTIMISED = b"-compile([no_copt, no_ssa_opt, no_bool_opt, no_share_opt, no_postopt]).\n-export("


class Builder:
    def __init__(self, cache_folder):
        erlang = find_erlang(os.environ)
        self.erl = str(erlang.erl)
        self._compiler = ErlangCompiler(erlang.erl)
        self._cache = BuildCache(cache_folder, erlang.identity)
        self._project = Project({WORLD.name: WORLD.read_text(encoding="utf-8")})
        # Read once, so that an edit of the runtime does not reach a soak that is under way.
        ours = [Unit(path.stem, path.read_bytes()) for path in WORLD.parent.glob("*.erl")]
        self._library = [*ours, *support_library({"hird_std_map", "hird_std_string"})]

    def build(self, program, out_dir):
        self._project.write("main.hird", program.text)
        errors = [it for it in self._project.check() if it.diagnostic.severity == "error"]
        assert not errors, f"the generated program does not check: {errors}"
        with deep_recursion():
            erlang = erlang_program(self._project.db)
        assert not erlang.problems, erlang.problems
        shared, own = list(self._library), []
        for file in erlang.files:
            if file.module == "Main" or file.origin == "boot":
                own.append(Unit(file.name, file.source.replace(b"-export(", _UNOPTIMISED, 1)))
            else:
                shared.append(Unit(file.name, file.source))
        results = {unit.name: found for unit in shared if (found := self._cache.get(unit))}
        missing = [unit for unit in shared if unit.name not in results]
        results |= self._compiler.compile(own + missing, os.environ)
        out_dir.mkdir()
        for name, compiled in results.items():
            assert compiled.beam, compiled.messages
            (out_dir / f"{name}.beam").write_bytes(compiled.beam)
        for unit in missing:
            self._cache.put(unit, results[unit.name])

    def close(self):
        self._compiler.close()
