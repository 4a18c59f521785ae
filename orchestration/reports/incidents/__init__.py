"""When something fails: its impact, an alert's context and the runbook."""
