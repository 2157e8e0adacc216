"""Reads citations, and hands each of the two domains its share of them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from saltus import InputError
from saltus_formats import Table, TokenString, as_strings, read_strings

Settings = Mapping[str, Any]
EXCERPT, PER_PAPER = 60, 10  # citations that discovery searches


def read(path: Path, settings: Settings) -> list[TokenString]:
    return read_strings(
        path, pretokenized=bool(settings["pretokenized"]), layout=settings["layout"]
    )


def _cluster(string: TokenString) -> str:
    cluster = string.extra.get("cluster")
    return str(cluster).strip() if isinstance(cluster, str | int) else ""


def clusters(strings: list[TokenString]) -> list[str]:
    """Return each citation's true cluster."""
    for each in strings:
        if not _cluster(each):
            raise InputError(
                f"{each.place}: this citation has no 'cluster', and it is needed here. Give JSON "
                "lines in which the citations of one paper share a 'cluster' name or number."
            )
    return list(map(_cluster, strings))


def split(data: Any, settings: Settings) -> dict[str, tuple[Any, Settings]]:
    strings = as_strings(data)
    columns = {"text": [" ".join(each.tokens) for each in strings]}
    is_training = "metric" in settings
    if is_training or all(map(_cluster, strings)):
        columns["cluster"] = clusters(strings)
    table = Table(list(columns), list(zip(*columns.values(), strict=True)))
    truth = "cluster" if "cluster" in columns else None
    return {"coref": (table, {"truth": truth}), "segmentation": (strings, {})}


def excerpt(data: Any, settings: Settings) -> list[TokenString]:
    """Return the first papers' citations, but not too many of any one."""
    strings = as_strings(data)
    if len(strings) <= EXCERPT or not all(map(_cluster, strings)):
        return strings[:EXCERPT]
    papers: dict[str, list[TokenString]] = {}
    for each in strings:
        papers.setdefault(_cluster(each), []).append(each)
    return [each for paper in papers.values() for each in paper[:PER_PAPER]][:EXCERPT]
