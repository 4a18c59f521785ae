"""Where a new device could go."""
