"""Constituency parsing, with learned priorities."""

from saltus_parsing.constituent import Constituent

__all__ = ["Constituent"]
