"""The network as a graph: paths, uplinks, shared causes and pictures (docs/topology.md)."""
