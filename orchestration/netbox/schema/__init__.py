"""What one NetBox holds: its types, fields and filters, across versions, and which fields are secret."""
