"""Builds the sample estate in a real NetBox and records it for bot/sample. See docs/sample.md."""
