"""The factor graph: its variables, templates and metrics, and what training saves."""
