import pytest

from tests.support.api import add_auditor


@pytest.fixture(scope="session")
def auditor(server):
    return add_auditor(server)
