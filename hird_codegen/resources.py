"""Where the files that ship with the compiler are: inside a wheel, or at the top of a checkout."""

from pathlib import Path


def runtime_dir() -> Path:
    """The support library that runs beside every program."""
    return _root() / "runtime"


def demo_dir() -> Path:
    """The example programs."""
    return _root() / "demo"


def template_dir() -> Path:
    """The project that `hird new` copies."""
    return _root() / "template"


def document(path: str) -> Path:
    """One of the pages that are served to agents, by its path in a checkout."""
    return _root() / path


def _root() -> Path:
    package = Path(__file__).parent
    bundled = package / "_bundled"
    return bundled if bundled.is_dir() else package.parent
