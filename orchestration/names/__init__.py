"""From a typed name to the objects that bear it, through an index that follows NetBox."""
