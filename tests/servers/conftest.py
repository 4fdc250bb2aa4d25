import json
import sys
import threading

import pytest

from tests.servers import scripted_server


@pytest.fixture
def write_entry(tmp_path):
    """Write `box.mcp.json`: by default the scripted server, with `fields` laid over it."""

    def write(*flags, name="box", **fields):
        stdio = {"command": sys.executable, "args": ["-S", scripted_server.__file__, *flags]}
        path = tmp_path / f"{name}.mcp.json"
        path.write_text(json.dumps(fields if "url" in fields else stdio | fields))
        return path

    return write


@pytest.fixture
def http_url():
    """The scripted server on loopback. It admits the bearer token `open-sesame`."""
    with scripted_server.http_server("Bearer open-sesame") as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/mcp"
        server.shutdown()
