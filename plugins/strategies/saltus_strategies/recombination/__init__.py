"""Crosses two states of variables that have few values."""
