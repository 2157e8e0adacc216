"""Races moves, options or settings against each other, over seeds."""
