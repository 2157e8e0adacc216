"""Factor templates, and the scoring of a change."""
