"""Parsing as a factor graph: moves on trees, their score and their metrics."""
