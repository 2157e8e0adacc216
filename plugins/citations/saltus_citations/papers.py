"""From the citations of each paper to one merged entry."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from saltus_citations.fields import VENUES, Fields
from saltus_citations.locators import YEAR
from saltus_citations.names import parse_names

MAX_COMPARED = 50  # distinct values of a field, the commonest first
EXACT = ("volume", "issue", "doi", "pmid", "arxiv")  # fields that either agree or contradict
ALIKE = 70  # the least likeness, of 100, of two titles that do not contradict each other


class Citation(NamedTuple):
    tokens: list[str]
    labels: list[str]
    fields: Fields
    entity: int
    extra: Mapping[str, Any]
    confidence: float | None = None
    is_preprint: bool = False  # or another version that a later one in its entity supersedes
    version_of: int = -1  # the entity of the work's latest version


class Paper(NamedTuple):
    key: str
    fields: Fields
    texts: list[str]  # its distinct citations
    version_of: str = ""  # the key of the work's latest version


def year_of(date: str) -> str:
    return found[0] if (found := re.search(YEAR, date)) else ""


def _typical(values: list[str]) -> str:
    """Return the value most like the others. Of equals, the longest says the most."""
    from rapidfuzz import fuzz, process  # here, since every command loads this module

    counts = dict(Counter(values).most_common(MAX_COMPARED))
    if len(counts) == 1:
        return values[0]
    texts = [text[:300] for text in counts]
    support = process.cdist(texts, texts, scorer=fuzz.ratio).round() @ list(counts.values())
    return max(zip(support, map(len, counts), counts, strict=True))[2]


def _facts(fields: Fields) -> dict[str, str]:
    """Return what cannot differ between two citations that are both right."""
    facts = {label: fields.get(label, "").lower() for label in EXACT}
    facts["year"] = year_of(fields.get("date", ""))
    facts["page"] = re.split(r"\W", fields.get("pages", ""))[0].lower()
    facts["edition"] = "".join(re.findall(r"\d", fields.get("edition", "")))
    return {name: value for name, value in facts.items() if value}


def _consistent(every: list[Fields]) -> list[Fields]:
    """Keep the citations that contradict none before them. Those with most support come first."""
    from rapidfuzz import fuzz

    facts = list(map(_facts, every))
    votes = Counter(fact for each in facts for fact in each.items())
    stated = Counter(name for each in facts for name in each)

    def support(at: int) -> tuple[int, int]:
        against = sum(2 * votes[fact] < stated[fact[0]] for fact in facts[at].items())
        return against, -sum(votes[fact] for fact in facts[at].items())

    agreed: dict[str, str] = {}
    titles = [each["title"] for each in every if "title" in each]
    title, kept = _typical(titles).lower() if titles else "", []
    for at in sorted(range(len(every)), key=support):
        own = every[at].get("title", title).lower()
        fits = all(agreed.get(name, value) == value for name, value in facts[at].items())
        if fits and fuzz.partial_ratio(own[:300], title[:300]) >= ALIKE:
            agreed |= facts[at]
            kept.append(at)
    return [every[at] for at in sorted(kept)]


def _merged(citations: Sequence[Citation]) -> Fields:
    """A field that few of many citations have is more likely a slip than news."""
    published = [each for each in citations if not each.is_preprint] or citations
    every, values = _consistent([each.fields for each in published]), dict[str, list[str]]()
    for fields in every:
        for label, text in fields.items():
            values.setdefault(label, []).append(text)
    # One citation's journal may be another's proceedings, and an entry needs only one.
    venues = [label for label in VENUES if label in values]
    venues.sort(key=lambda label: (len(values[label]), max(map(len, values[label]))), reverse=True)
    for label in venues[1:]:
        if not any({label, venues[0]} <= fields.keys() for fields in every):
            del values[label]
    return {k: _typical(v) for k, v in values.items() if 5 * len(v) >= len(every) or k in EXACT[2:]}


def _key(fields: Mapping[str, str]) -> str:
    names = parse_names(fields.get("author") or fields.get("editor", ""))
    word = next((each for each in fields.get("title", "").split() if len(each) > 3), "")
    pieces = names[0].family if names else "", year_of(fields.get("date", "")), word
    text = unicodedata.normalize("NFKD", "".join(piece[:20] for piece in pieces)).lower()
    key = re.sub(r"[^a-z0-9]", "", text)
    return key if key[:1].isalpha() else f"ref{key}"


def papers(citations: Sequence[Citation]) -> list[Paper]:
    """Return the papers in the order of their first citations, each with a key of its own."""
    groups: dict[int, list[Citation]] = {}
    for citation in citations:
        groups.setdefault(citation.entity, []).append(citation)
    found, uses = dict[int, Paper](), Counter[str]()
    for entity, group in groups.items():
        key = _key(fields := _merged(group))
        uses[key] += 1
        texts = list(dict.fromkeys(" ".join(each.tokens) for each in group))
        found[entity] = Paper(key if uses[key] == 1 else f"{key}-{uses[key]}", fields, texts)
    for entity, group in groups.items():
        if article := found.get(group[0].version_of):
            found[entity] = found[entity]._replace(version_of=article.key)
    return list(found.values())
