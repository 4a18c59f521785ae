from tests.understand.conftest import chat, converse, shared_assistant  # noqa: F401 (fixtures)
