"""Cable paths, far ends and neighbours."""
