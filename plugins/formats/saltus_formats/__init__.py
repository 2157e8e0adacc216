"""Reads and writes tables, references, graphs, routes and files of strings, for any plugin."""

from saltus_formats.files import read_text, write_text
from saltus_formats.graphs.network import Network
from saltus_formats.graphs.objects import as_network
from saltus_formats.graphs.reading import read_graph
from saltus_formats.routes.locations import as_locations, read_locations
from saltus_formats.routes.reading import as_stops, read_stops
from saltus_formats.routes.site_tables import as_sites
from saltus_formats.routes.sites import Locations, Sites
from saltus_formats.routes.solutions import read_routes, write_routes
from saltus_formats.routes.stops import Stops
from saltus_formats.string_files import read_strings, write_json_lines
from saltus_formats.strings import TokenString, as_strings
from saltus_formats.tables.blanks import is_blank
from saltus_formats.tables.frames import as_table
from saltus_formats.tables.lists import ListFile
from saltus_formats.tables.partitioned import parquet_parts
from saltus_formats.tables.places import locate_table
from saltus_formats.tables.reading import as_references, join_tables, read_table, read_tables
from saltus_formats.tables.table import Table
from saltus_formats.tables.writing import check_format, table_format, write_table, write_values

__all__ = [
    "ListFile",
    "Locations",
    "Network",
    "Sites",
    "Stops",
    "Table",
    "TokenString",
    "as_locations",
    "as_network",
    "as_references",
    "as_sites",
    "as_stops",
    "as_strings",
    "as_table",
    "check_format",
    "is_blank",
    "join_tables",
    "locate_table",
    "parquet_parts",
    "read_graph",
    "read_locations",
    "read_routes",
    "read_stops",
    "read_strings",
    "read_table",
    "read_tables",
    "read_text",
    "table_format",
    "write_json_lines",
    "write_routes",
    "write_table",
    "write_text",
    "write_values",
]
