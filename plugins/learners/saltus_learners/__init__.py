"""Learners that know no domain."""
