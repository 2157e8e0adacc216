"""Gain tables, which score a move before it is made."""
