"""Text, with no knowledge of NetBox: English wording, masking, and how people write addresses, ports and alerts."""
