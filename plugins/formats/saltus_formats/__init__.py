"""Reads and writes tables, references, graphs and files of strings, for any plugin."""

from saltus_formats.assignments import write_values
from saltus_formats.blanks import is_blank
from saltus_formats.databases.places import locate_table
from saltus_formats.files import read_text
from saltus_formats.frames import as_table
from saltus_formats.graphs.network import Network
from saltus_formats.graphs.objects import as_network
from saltus_formats.graphs.reading import read_graph
from saltus_formats.partitioned import parquet_parts
from saltus_formats.reading import as_references, join_tables, read_table, read_tables
from saltus_formats.string_files import read_strings, write_json_lines
from saltus_formats.strings import TokenString, as_strings
from saltus_formats.table import Table
from saltus_formats.writing import check_format, write_table

__all__ = [
    "Network",
    "Table",
    "TokenString",
    "as_network",
    "as_references",
    "as_strings",
    "as_table",
    "check_format",
    "is_blank",
    "join_tables",
    "locate_table",
    "parquet_parts",
    "read_graph",
    "read_strings",
    "read_table",
    "read_tables",
    "read_text",
    "write_json_lines",
    "write_table",
    "write_values",
]
