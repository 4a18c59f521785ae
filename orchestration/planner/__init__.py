"""The model as a planner: it writes steps for what the grammar is not certain of, and states no fact of its own."""
