"""The language model's endpoint, the check on its sentences, and search by words or by meaning."""
