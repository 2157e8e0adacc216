"""Hook specs, and the registry of the parts that plugins give."""
