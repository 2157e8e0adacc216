"""Reads and writes tables and files of strings. A library that any plugin may import."""

from saltus_formats.delimited import read_table, write_table
from saltus_formats.encoding import write_text
from saltus_formats.string_files import read_strings, write_json_lines
from saltus_formats.strings import TokenString, as_strings
from saltus_formats.table import Table

__all__ = [
    "Table",
    "TokenString",
    "as_strings",
    "read_strings",
    "read_table",
    "write_json_lines",
    "write_table",
    "write_text",
]
