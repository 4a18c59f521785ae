from tests.state.conftest import other_store, settings, store  # noqa: F401 (fixtures)
