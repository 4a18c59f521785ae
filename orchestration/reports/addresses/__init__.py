"""IP and MAC addresses: whose they are, how much of a block they fill, and subnet arithmetic."""
