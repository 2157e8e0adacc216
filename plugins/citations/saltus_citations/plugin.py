"""Registers the citations domain."""
