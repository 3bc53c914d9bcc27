from tests.api.conftest import clock, serve  # noqa: F401
