"""Anneals by sweeps over a gain table."""
