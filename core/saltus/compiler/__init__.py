"""Runs one Python source either compiled or as it stands. Only this package touches numba."""
