"""Times the bot against direct requests to the same NetBox."""
