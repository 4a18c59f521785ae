"""What depends on something, and what is lost with it (docs/dependencies.md)."""
