"""`netbox-bot ask` and `netbox-bot chat`: the assistant without Slack."""
