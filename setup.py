"""The one build step that pyproject.toml cannot state: bundling files from outside the packages."""

import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

PAGES_FOR_AGENTS = ("docs/writing-hird-llm.md", "docs/parser-diagnostics.md", "phrasebook.md")


class BuildWithResources(build_py):
    """Copy the folders to where `hird_codegen.resources` looks for them in an installed wheel."""

    def run(self) -> None:
        super().run()
        if self.editable_mode:
            return
        bundled = Path(self.build_lib, "hird_codegen", "_bundled")
        shutil.rmtree(bundled, ignore_errors=True)
        leftovers = shutil.ignore_patterns(".*", "_build", "__pycache__", "*.beam", "*.dump")
        for folder in ("runtime", "demo", "template"):
            shutil.copytree(folder, bundled / folder, ignore=leftovers)
        (bundled / "docs").mkdir()
        for page in PAGES_FOR_AGENTS:
            shutil.copyfile(page, bundled / page)


setup(cmdclass={"build_py": BuildWithResources})
