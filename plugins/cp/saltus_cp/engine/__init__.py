"""Keeps the values of a program up to date with the variables, in compiled code."""
