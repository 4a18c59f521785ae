"""From a question to a typed reply. The entry point is `orchestration.assistant.open_assistant`."""
