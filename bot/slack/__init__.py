"""The Slack adapter. `service.py` puts the parts together."""
