"""Constituency parsing, with learned priorities."""
