"""Tables: in memory, in files of every format, and in databases."""
