"""Reads the stops of tours and vehicle routes, and reads and writes the routes."""
