"""Draws from a model's distribution, by parallel tempering with exact proposers."""
