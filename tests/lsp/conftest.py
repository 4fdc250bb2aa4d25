"""Language servers for the tests."""

import pytest

from tests.lsp.client import Client


@pytest.fixture(scope="module")
def capabilities():
    """What the shared client says of itself. A test module may define its own."""
    return {}


@pytest.fixture(scope="module")
def shared_client(tmp_path_factory, capabilities):
    client = Client(tmp_path_factory.mktemp("editor")).initialize(capabilities)
    yield client
    client.stop()


@pytest.fixture
def lsp(shared_client, tmp_path):
    """The module's one client, at an empty directory, with nothing open."""
    shared_client.root = tmp_path
    shared_client.notifications.clear()
    yield shared_client
    for uri in list(shared_client.texts):
        shared_client.close(uri)


@pytest.fixture
def start_client(tmp_path):
    """Starts servers of the test's own, which are yet to be initialized."""
    clients = []

    def start(**options):
        clients.append(Client(tmp_path, **options))
        return clients[-1]

    yield start
    for client in clients:
        client.stop()
