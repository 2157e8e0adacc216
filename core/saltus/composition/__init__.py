"""Joins several domains into one."""
