"""A team's own Markdown runbooks: searched for "how do we…" questions, and matched to alerts."""
