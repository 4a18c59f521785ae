"""What the bot offers when it is not certain. A guess is a button, never an answer."""
