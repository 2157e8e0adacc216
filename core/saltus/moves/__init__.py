"""Proposers, mappings, the options that chain them, and the mix that picks among them."""
