"""What every command does first, so that the rest can rely on the process that it runs in."""

import os
import sys

from hird_service.base import streams


def prepare_process() -> None:
    # File names are UTF-8 to sources, the daemon and Erlang, whatever the locale says.
    if sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # Python before 3.12.8 keeps bytecode that the limit cut short, and can never import it again.
    if not sys.dont_write_bytecode and _file_size_is_limited():
        sys.dont_write_bytecode = True
        os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    streams.occupy_standard_descriptors()


def _file_size_is_limited() -> bool:
    try:
        import resource
    except ImportError:  # not Unix
        return False
    return resource.getrlimit(resource.RLIMIT_FSIZE)[0] != resource.RLIM_INFINITY
