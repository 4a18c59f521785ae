"""Checks of every setting and connection: all of them for `doctor`, and the quick ones before `run`."""
