"""Coreference: clusters the records of a table that refer to the same thing."""
