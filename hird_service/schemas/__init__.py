"""The JSON Schemas of the documents that `hird` prints. Nothing here produces such a document.

The files in `version-1/` are what ships. `python -m hird_service.schemas.generate` writes them
from the other modules here, and a test fails if they drift.

Internal: not a stable API.
"""

from pathlib import Path
from typing import Final

FOLDER: Final = Path(__file__).with_name("version-1")
SUFFIX: Final = ".schema.json"


def shipped_schemas() -> dict[str, Path]:
    """Each schema's file, by name, in order."""
    return dict(
        sorted((path.name.removesuffix(SUFFIX), path) for path in FOLDER.glob(f"*{SUFFIX}"))
    )
