"""Files of references. Each format names its fields by the same columns."""
