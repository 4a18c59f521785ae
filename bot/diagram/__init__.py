"""A `Diagram` as a picture."""
