"""The change log and the journal."""
