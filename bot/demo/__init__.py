"""`netbox-bot demo`: the real Slack app, talking to the Slack stand-in, behind one page on loopback."""
