"""Looks new records up in an earlier output."""
