"""Tells apart references that share a title: an article, its versions, and a notice about it."""

from collections.abc import Sequence

import numpy as np

from saltus import kernel
from saltus_coref.matching.arrays import Array
from saltus_coref.matching.kinds.catalogue import Role
from saltus_coref.matching.records.column import Column, naming_role
from saltus_formats import Table, is_blank

# A record's status has these flags. What has a venue is published, and may be known for a
# conference paper or a journal's article. Those two have their first page in the bits above.
NOTICE, PREPRINT, PUBLISHED, REPORT, PAPER, ARTICLE = 1, 2, 4, 8, 16, 32
PAGE_SHIFT = 8
# How databases title a notice about an article. The article's own "[Erratum appears in" is none.
_NOTICE = (
    r"^\W*((publisher|author)'?s? )?(errat(um|a)\b|corrigend(um|a)\b|addendum\b|retraction\b"
    r"|correction to\b|(correction|comment|reply|response)s?( note| to| on)?\s*[:\"'\x{201c}])"
    r"|[:.(\[-]\s*(erratum|corrigendum|correction|retraction)\W*$"
    r"|\(vol\.? \w+, pg\.? \w+, \d{4}\)"
)
_REPLY = _NOTICE + (
    r"|^\W*(re\s*:|(a |in |authors?\W*s? )?(reply|rejoinder|rebuttal) to\b"
    r"|(a )?comment(s|ary)? on\b)"
    r"|(\s-|[:.?(\[])\s*(a |in |the )?(authors?\W*s? )?(reply|response|comment|rejoinder)\W*$"
)
_NOTICE_TYPE = r"\b(erratum|corrigendum|correction|retraction of)\b"
_SERVER = (
    r"\b((a|bio|med|chem|psya|soca|eng|eartha|tech)r[x\x{3c7}]iv|ssrn|research ?square"
    r"|preprints?(\.org)?)\b|^\W*corr\b\W*(abs\b.*)?$"
)
_SERVER_DOI = r"\b10\.(48550/|21203/rs|2139/ssrn|20944/|3123[45]/|26434/|1101/(\d{4}\.|\d{6}\b))"
_MEETING = r"\b(proc|conf|workshop|sympos|symp\b|meeting|congress|colloq|actes|tagung)"
_ACRONYM = r"^\W*(?-i:[A-Z][A-Za-z]*[A-Z]{2})\W*\d*\W*$"
# Series that print a conference's papers, and are cited as journals.
_SERIES = r"lect(ure|\.)? notes|\bln[a-z]{2}\b|advances in|\badv\b|notices|ceur|\bsig[a-z]{2,5}\b"
_VENUES = ("journal", "booktitle", "venue")
_ELSEWHERE = ("publisher", "note", "url", "archiveprefix", "eprinttype", "howpublished", "type")


@kernel
def are_other_works(one: int, other: int) -> bool:
    either, page = one | other, one >> PAGE_SHIFT
    if (one ^ other) & NOTICE or (either & PUBLISHED and either & (PREPRINT | REPORT)):
        return True
    # Proceedings may be an issue of a journal, and then the two start on one page.
    is_reprint = page > 0 and page == other >> PAGE_SHIFT
    return either & PAPER != 0 and either & ARTICLE != 0 and not is_reprint


def publication_status(table: Table, columns: Sequence[Column]) -> Array:
    stage = _stage(table) if naming_role(columns) == Role.TITLE else 0
    if any(each.versioned for each in columns):
        stage = _with_kinds(table, np.broadcast_to(stage, len(table)))
    status: Array = (NOTICE * _notices(table, columns) + stage).astype(np.uint32)
    return status


def _matching(table: Table, names: Sequence[str], pattern: str) -> Array:
    import pyarrow.compute as pc

    found = np.zeros(len(table), bool)
    for name in (each for each in names if table.position(each) is not None):
        matches = pc.match_substring_regex(table.array(name), pattern, ignore_case=True)
        found |= matches.to_numpy(zero_copy_only=False)
    return found


def _stage(table: Table) -> Array:
    """An article may give its arXiv number too, so a venue outranks any other sign."""
    named = {
        name
        for name in ("title", "author", "authors", *_VENUES)
        if table.position(name) is not None
    }
    if "title" not in named or len(named) < 2:
        return np.zeros(len(table), int)
    has_venue = np.zeros(len(table), bool)
    for name in named & set(_VENUES):
        has_venue |= ~is_blank(table.array(name))
    is_published = has_venue & ~_matching(table, _VENUES, _SERVER)
    is_preprint = _matching(table, (*_VENUES, *_ELSEWHERE, "publication_type"), _SERVER)
    is_preprint |= _matching(table, ("doi", "url"), _SERVER_DOI)
    return np.where(is_published, PUBLISHED, PREPRINT * is_preprint)


def _with_kinds(table: Table, stage: Array) -> Array:
    """Databases disagree on a work's type, so its venue must bear that out."""
    import pyarrow.compute as pc

    def is_a(pattern: str) -> Array:
        return _matching(table, ["type"], rf"^\s*({pattern})\s*$")

    is_published, at_meeting = stage == PUBLISHED, _matching(table, _VENUES, _MEETING)
    is_paper = is_published & is_a("inproceedings|conference( paper)?")
    is_paper &= at_meeting | _matching(table, _VENUES, _ACRONYM)
    is_article = is_published & is_a("(journal )?article") & _matching(table, ["volume"], r"\d")
    is_article &= ~at_meeting & ~_matching(table, _VENUES, _SERIES)
    is_report = (stage == 0) & is_a("(tech)?report")
    page = np.zeros(len(table), np.int64)
    if table.position("pages") is not None:
        first = pc.struct_field(pc.extract_regex(table.array("pages"), r"(?P<n>[0-9]{1,7})"), "n")
        page = pc.cast(first.fill_null("0"), "int64").to_numpy() * (is_paper | is_article)
    kinds = REPORT * is_report + PAPER * is_paper + ARTICLE * is_article
    status: Array = stage + kinds + (page << PAGE_SHIFT)
    return status


def _notices(table: Table, columns: Sequence[Column]) -> Array:
    import pyarrow.compute as pc

    notice = np.zeros(len(table), bool)
    if table.position("title") is not None and table.position("journal") is not None:
        notice |= _matching(table, ["title"], _NOTICE)
        notice |= _matching(table, ["type", "publication_type"], _NOTICE_TYPE)
    roles = {each.role: each for each in columns}
    if Role.TITLE in roles and roles.keys() & {Role.VOLUME, Role.PAGES, Role.DOI}:
        found = pc.match_substring_regex(roles[Role.TITLE].cells(table), _REPLY, ignore_case=True)
        notice |= found.to_numpy(zero_copy_only=False)
    return notice
