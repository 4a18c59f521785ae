"""Results that were read before, and the rules for how long they stay true."""
