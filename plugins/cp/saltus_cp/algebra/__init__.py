"""Describes expressions and constraints, apart from any state. Nothing here is compiled."""
