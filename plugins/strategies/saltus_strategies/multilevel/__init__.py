"""Searches a partition on coarser levels, and fuses good states."""
