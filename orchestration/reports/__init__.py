"""Network knowledge that NetBox's API does not give, computed in code."""
