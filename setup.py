"""The one build step that pyproject.toml cannot state: bundling `runtime/` and `demo/`."""

import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithResources(build_py):
    """Copy the folders to where `hird_codegen.resources` looks for them in an installed wheel."""

    def run(self) -> None:
        super().run()
        if self.editable_mode:
            return
        bundled = Path(self.build_lib, "hird_codegen", "_bundled")
        shutil.rmtree(bundled, ignore_errors=True)
        leftovers = shutil.ignore_patterns(".*", "_build", "__pycache__", "*.beam", "*.dump")
        for folder in ("runtime", "demo"):
            shutil.copytree(folder, bundled / folder, ignore=leftovers)


setup(cmdclass={"build_py": BuildWithResources})
