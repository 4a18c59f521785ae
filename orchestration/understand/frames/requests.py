"""Requests to change NetBox."""
