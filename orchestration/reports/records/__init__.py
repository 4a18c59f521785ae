"""What is on record about an object or the bot: contacts, summaries, audits, help and health."""
