"""Training: the stages, and what a learner is given."""
