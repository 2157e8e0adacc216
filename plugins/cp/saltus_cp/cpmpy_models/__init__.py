"""Turns a CPMpy model into a program. Only these modules import CPMpy."""
