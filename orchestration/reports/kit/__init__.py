"""What all reports are built from."""
