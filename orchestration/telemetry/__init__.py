"""What the bot records about its own work: metrics, the audit log and the week's statistics."""
