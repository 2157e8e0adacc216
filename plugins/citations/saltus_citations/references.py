"""Reads citations, and their true clusters."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from saltus import InputError
from saltus_formats import TokenString, as_strings, read_strings

Settings = Mapping[str, Any]
EXCERPT, PER_PAPER = 60, 10  # citations that discovery searches


def read(path: Path, settings: Settings) -> list[TokenString]:
    return read_strings(
        path, pretokenized=bool(settings["pretokenized"]), layout=settings["layout"]
    )


def cluster_of(string: TokenString) -> str:
    cluster = string.extra.get("cluster")
    return str(cluster).strip() if isinstance(cluster, str | int) else ""


def have_clusters(strings: list[TokenString]) -> bool:
    return all(map(cluster_of, strings))


def clusters(strings: list[TokenString]) -> list[str]:
    """Return each citation's true cluster."""
    for each in strings:
        if not cluster_of(each):
            raise InputError(
                f"{each.place}: this citation has no 'cluster', and it is needed here. Give JSON "
                "lines in which the citations of one paper share a 'cluster' name or number."
            )
    return list(map(cluster_of, strings))


def excerpt(data: Any, settings: Settings) -> list[TokenString]:
    """Return the first papers' citations, but not too many of any one."""
    strings = as_strings(data)
    if len(strings) <= EXCERPT or not have_clusters(strings):
        return strings[:EXCERPT]
    papers: dict[str, list[TokenString]] = {}
    for each in strings:
        papers.setdefault(cluster_of(each), []).append(each)
    return [each for paper in papers.values() for each in paper[:PER_PAPER]][:EXCERPT]
