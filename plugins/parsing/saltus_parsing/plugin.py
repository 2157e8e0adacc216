"""Registers the parsing domain."""
