"""Parses the citations once before the search, so that coref can match them by their fields."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

import saltus
from saltus_citations import references
from saltus_citations.alignment import Array
from saltus_citations.entries import table_of
from saltus_citations.fields import Fields, in_sequence
from saltus_citations.pieces import Cut, cut
from saltus_citations.references import Settings
from saltus_formats import Table, TokenString, as_strings

BY_FIELDS = "by_fields"  # a model without this setting compares citations as plain text
_TAGGER = ("token", "transition")
_REVIEW = ("labels", "report", "merge_versions", "fields_only")


class Parsed(NamedTuple):
    """The data of both domains."""

    strings: list[TokenString]
    labels: Array | None  # the tagger's, for each token, if coref matches by fields
    records: Any  # for coref, as are the settings below
    settings: Settings
    cuts: Sequence[Cut] = ()  # how each citation was cut, if the strings' tokens are its pieces


class Reading(NamedTuple):
    """What the labels make of the citations."""

    strings: list[TokenString]  # with their tokens as they were given, and a label for each
    fields: list[Fields]


def split(data: Parsed, settings: Settings) -> dict[str, tuple[Any, Settings]]:
    tagger = data.strings, {"with_layout": bool(data.cuts)}
    return {"coref": (data.records, data.settings), "segmentation": tagger}


def matches_by_fields(settings: Settings) -> bool:
    used = {name.rpartition(".")[2] for name in settings["templates"]}
    return "pair-odds" in used and not used & {"pairwise-affinity", "pairwise-repulsion"}


def by_string(strings: Sequence[TokenString], labels: Array, names: list[str]) -> list[list[str]]:
    named = np.array(names, object)[labels].tolist()
    ends = np.cumsum([0, *(len(each.tokens) for each in strings)]).tolist()
    return [named[first:end] for first, end in itertools.pairwise(ends)]


def _weights(settings: Settings) -> dict[str, Array]:
    tagger = {name: settings["weights"].get(f"citations.{name}", ()) for name in _TAGGER}
    return {f"segmentation.{name}": each for name, each in tagger.items() if len(each)}


def _tagged(strings: list[TokenString], settings: Settings) -> Array:
    """In training the tagger has no weights yet, and the true labels stand in."""
    prefix, tagger = "segmentation.", _weights(settings)
    own = {k.removeprefix(prefix): v for k, v in settings.items() if k.startswith(prefix)}
    if not tagger:
        number = {label: at for at, label in enumerate(own["labels"])}
        given = (each.labels or [""] * len(each.tokens) for each in strings)
        return np.array([number.get(label, 0) for labels in given for label in labels])
    model = saltus.Model("segmentation", tagger, ("retag",), settings=own, name=settings["model"])
    return saltus.run(model, strings).values["token"]


def reading(strings: list[TokenString], labels: list[list[str]], cuts: Sequence[Cut]) -> Reading:
    if not cuts:
        tagged = [each._replace(labels=own) for each, own in zip(strings, labels, strict=True)]
        return Reading(tagged, in_sequence(zip((s.tokens for s in strings), labels, strict=True)))
    tagged = [
        each._replace(tokens=how.tokens, labels=how.of_tokens(own))
        for each, how, own in zip(strings, cuts, labels, strict=True)
    ]
    return Reading(tagged, in_sequence(map(Cut.phrases, cuts, labels), in_pieces=True))


def _for_tagger(data: Any, settings: Settings) -> tuple[list[TokenString], list[Cut]]:
    strings = as_strings(data)
    if not settings["pieces"]:
        return strings, []
    cuts = [cut(each.tokens) for each in strings]
    return [
        each._replace(tokens=how.words(), labels=each.labels and how.of_pieces(each.labels))
        for each, how in zip(strings, cuts, strict=True)
    ], cuts


def _as_text(strings: list[TokenString], cuts: list[Cut], is_training: bool) -> Parsed:
    columns = {"text": [" ".join(each.tokens) for each in strings]}
    if is_training or references.have_clusters(strings):
        columns["cluster"] = references.clusters(strings)
    table = Table(list(columns), list(zip(*columns.values(), strict=True)))
    return Parsed(
        strings, None, table, {"truth": "cluster" if "cluster" in columns else None}, cuts
    )


def for_training(data: Any, settings: Settings) -> Parsed:
    """Citations with no cluster at all train the tagger alone."""
    strings, cuts = _for_tagger(data, settings)
    if not matches_by_fields(settings):
        return _as_text(strings, cuts, True)
    labels = [each.labels or ["title"] * len(each.tokens) for each in strings]
    table, truth = table_of(*reading(strings, labels, cuts)), None
    if any(map(references.cluster_of, strings)):
        truth = table.free_name("cluster")
        table = table.with_column(truth, references.clusters(strings))
    return Parsed(strings, None, table, {"truth": truth, "as_dedupe": {"ignore": ["text"]}}, cuts)


def _trains_tagger_alone(strings: list[TokenString], settings: Settings) -> bool:
    untrained = any(not len(each) for each in settings["weights"].values())
    return untrained and not _weights(settings) and not any(map(references.cluster_of, strings))


def for_search(data: Any, settings: Settings) -> Parsed:
    if isinstance(data, Parsed):  # a shard
        return data
    strings, cuts = _for_tagger(data, settings)
    if not settings.get(BY_FIELDS):
        for name in filter(settings.get, _REVIEW):
            raise saltus.InputError(
                f"{settings['model']}: --{name.replace('_', '-')} needs a model that matches by "
                "fields. Train it again with no --learner, or leave out --model."
            )
        return _as_text(strings, cuts, False)
    with saltus.progress("Parsing citations"):
        labels = _tagged(strings, settings)
        named = by_string(strings, labels, settings["segmentation.labels"])
        table = table_of(*reading(strings, named, cuts))
    if settings["fields_only"] or _trains_tagger_alone(strings, settings):
        table = Table(["text"], [[""]] * len(strings), table.name)
    keywords = {name: settings[name] for name in ("labels", "merge_versions")}
    return Parsed(strings, labels, table, {"as_dedupe": {"ignore": ["text"], **keywords}}, cuts)
