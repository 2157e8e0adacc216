"""Tables in SQLite and DuckDB files."""
