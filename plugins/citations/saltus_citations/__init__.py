"""Segments citations and matches them, jointly."""
