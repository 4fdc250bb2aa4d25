"""One `hird-mcp`, shared by the tests of the tools."""

import pytest

from tests.mcp_server.agent import Agent
from tests.support import Hird


@pytest.fixture(scope="session")
def agent(tmp_path_factory, build_cache, daemon_folder):
    """Its working directory is above every `tmp_path`."""
    home = tmp_path_factory.getbasetemp()
    with Agent.connected(home, Hird(home, build_cache).env) as connected:
        yield connected
