"""Slack, the command line and the demo: the ways people reach the orchestration package."""
