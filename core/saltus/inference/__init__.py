"""The sampling loop and what it records."""
