"""NetBox's objects as the bot sees them: their facts, relations, table rows and filters in words."""
