"""Metrics, which compare a state with the truth."""
