"""Mappings that hold in any domain."""
