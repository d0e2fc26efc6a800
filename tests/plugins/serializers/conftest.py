import pytest

from tests.runtimes.databases import postgresql_server


@pytest.fixture(scope="session")
def postgresql():
    with postgresql_server() as connection:
        yield connection
