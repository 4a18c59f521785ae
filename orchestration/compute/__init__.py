"""Compute steps: one SELECT over earlier results, in a database that lives for that one statement."""
