"""Answers to fetch steps: lists, counts, groups and cards, with their buttons."""
