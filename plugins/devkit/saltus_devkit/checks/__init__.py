"""One module of checks for each kind of part. A check raises Violation, or Skip."""
