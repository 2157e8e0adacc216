"""What plugins declare, besides moves, templates and metrics."""
