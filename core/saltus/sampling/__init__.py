"""The verb `sample`: its settings, what a sampling strategy is given, and its result."""
