"""Whole lists: many addresses, MACs, serials, names and circuit ids at once."""
