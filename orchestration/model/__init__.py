"""The model: it plans the questions that the grammar declines, and never states a fact of its own."""
