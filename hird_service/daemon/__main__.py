"""The daemon's process. `starter` runs this file by its path, with the lock and socket open."""

import os
import sys


def main() -> None:
    fingerprint, held, listener, *libraries = sys.argv[1:]
    if os.fork():
        os._exit(0)
    os.write(int(held), b"%d\n" % os.getpid())

    # The same code as the client's, however that found it.
    sys.path += [folder for folder in libraries if folder not in sys.path]
    root = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    if root not in map(os.path.realpath, sys.path):
        sys.path.insert(0, root)

    from hird_service.daemon.server import serve
    from hird_service.link.place import Place

    serve(Place(os.environ["HIRD_DAEMON_DIR"], fingerprint), int(held), int(listener))


if __name__ == "__main__":
    main()
