"""Reads and writes tables. A library that any plugin may import."""

from saltus_formats.delimited import read_table, write_table
from saltus_formats.table import Table

__all__ = ["Table", "read_table", "write_table"]
