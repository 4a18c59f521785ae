"""How full things are and what is free: addresses, VLAN ids, ports, rack units and power."""
