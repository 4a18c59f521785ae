"""All that the bot knows of how NetBox 4.0 to 4.6 differ from 4.7. The rest of the code sees only 4.7's shapes."""
