"""Registers the segmentation domain."""
