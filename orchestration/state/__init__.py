"""What outlives a turn, in SQLite or Redis."""
