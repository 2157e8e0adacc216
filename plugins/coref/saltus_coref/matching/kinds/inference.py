"""Infers what each column means, from its header, its cells and the other columns."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from saltus_coref.matching.kinds.catalogue import added_kinds, built_in
from saltus_coref.matching.kinds.headers import IDENTIFIERS, hints, words_of
from saltus_coref.matching.kinds.lexicon import known
from saltus_coref.matching.kinds.vocabulary import PERSONS, SEXES, STREETS

LOOKED_AT = 200  # cells of a column
MOST = 0.6  # the share of cells that must fit a kind
DATE_PARTS = ("year", "month", "day")
_BY_VALUE = {
    "email": r"[^@\s]+@[^@\s]+\.\w+",
    "doi": r"(\S*doi\S*\s*)?10\.\d{4,}/\S+",
    "postcode": r"(?i)[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|\d{4} ?[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d",
    "phone": r"(\+\d|\(\d{2,5}\)|0\d{1,4}[ /-])[\d ()./-]{7,}|\d{3}[ ./-]+\d{3}[ .-]\d{4}",
    "price": r"[$€£¥] ?\d[\d.,]*|\d[\d.,]* ?[$€£]",
}
_LIST = re.compile(r"\S(\*\*|\||; ?)\S")
_STREET = re.compile(r"(strasse|straße|str|weg|gasse|platz|straat|laan|gatan|vagen|vej|veien)$")
_OF_PERSONS = {"given-name", "family-name", "full-name"}


class Cells:
    """Some of a column's cells that are not blank."""

    def __init__(self, header: str, cells: Sequence[str], shape: str) -> None:
        self.header, self.hints, self.shape = header, hints(header), shape
        self.texts = [cell.strip()[:300] for cell in cells[:LOOKED_AT]]
        self.words = [words_of(text.lower()).split() for text in self.texts]
        self.length = sum(map(len, self.words)) / max(len(self.words), 1)
        self.distinct = len(set(cells))
        self.variety = self.distinct / max(len(cells), 1)
        self.digits = self.matching(r".*\d.*")
        self.numeric = self.matching(r"\W*\d[\d\W]*")

    def matching(self, pattern: str) -> float:
        return sum(map(bool, map(re.compile(pattern, re.S).fullmatch, self.texts))) / self._count

    def share(self, test: Callable[[list[str]], bool]) -> float:
        return sum(bool(words) and test(words) for words in self.words) / self._count

    @property
    def _count(self) -> int:
        return max(len(self.texts), 1)

    @property
    def is_sex(self) -> bool:
        return self.share(lambda words: " ".join(words) in SEXES) >= 0.8

    @property
    def firms(self) -> float:
        return self.share(lambda words: len(words) > 1 and _ends_in_legal_form(words))


def _ends_in_legal_form(words: list[str]) -> bool:
    return words[-1] in known("legal forms") or "".join(words[-2:]) in known("legal forms")


def infer_meanings(
    columns: Sequence[Cells], sources: Sequence[frozenset[str]] | None, given: Mapping[str, str]
) -> list[str]:
    """A column is read in the company of those that its sources fill too.

    The parts of a date come back as `year`, `month` and `day`, for the caller to join. `given` has
    the kinds that the user chose, by header.
    """
    alone = [given.get(e.header) or _added(e) or _by_header(e) or _by_values(e) for e in columns]
    meanings, sources = list(alone), sources or [frozenset()] * len(columns)
    for own in dict.fromkeys(sources):
        company = [at for at, theirs in enumerate(sources) if theirs & own or theirs == own]
        found = _together([alone[at] for at in company], [columns[at] for at in company])
        for at, meaning in zip(company, found, strict=True):
            meanings[at] = meaning if sources[at] == own else meanings[at]
    return [given.get(each.header, found) for each, found in zip(columns, meanings, strict=True)]


def _together(alone: Sequence[str], columns: Sequence[Cells]) -> list[str]:
    found = {built_in(each) if each in added_kinds() else each for each in alone}
    meanings = [_in_company(m, cells, found) for m, cells in zip(alone, columns, strict=True)]
    return _with_a_name(meanings, columns)


def _added(cells: Cells) -> str | None:
    for name, kind in sorted(added_kinds().items()):
        named = kind.header is None or re.search(kind.header, cells.header, re.I)
        if named and (kind.values is None or cells.matching(kind.values) >= MOST):
            return name
    return None


def _by_header(cells: Cells) -> str | None:
    """Take the first hint that the cells do not belie."""
    is_date, is_year = cells.shape == "date", cells.matching(r"\W*[12]\d{3}(\.0)?\W*") >= MOST
    for hint in cells.hints:
        if hint == "born" and not {"month", "day"} & set(cells.hints):
            if is_year or is_date or cells.matching(r"\d{6,8}|.*\d\W+\w+\W+\d.*") >= MOST:
                return "birth-year" if is_year else "birth-date"
        elif hint == "title" and cells.is_sex:
            return "sex"
        elif hint in ("price", "amount", "measure") and is_date and not is_year:
            continue  # such as the date of a payment
        elif hint in _FITS and _FITS[hint](cells):
            return (hint == "address" and _by_pattern(cells)) or hint
        elif hint not in (*_FITS, "born") and cells.numeric < MOST and not is_date:
            return _by_pattern(cells) or hint
    return None


def _has_digits(cells: Cells) -> bool:
    return cells.digits >= MOST


def _is_label(cells: Cells) -> bool:
    return _has_digits(cells) and cells.matching(r"-?\d+\.\d*[1-9]\d*") < 0.2


_FITS: Mapping[str, Callable[[Cells], bool]] = {
    **dict.fromkeys(("doi", "isbn", "measure", "price", "amount"), _has_digits),
    # A table of statistics has such headers too, over counts and rates.
    **dict.fromkeys(("pages", "volume", "day", "postcode"), _is_label),
    "phone": lambda cells: cells.matching(r"(\D*\d){7}.*") >= MOST and _is_label(cells),
    "year": lambda cells: cells.matching(r"\D*(\d{1,2}|[12]\d{3})(\.0)?\D*") >= MOST,
    "address": lambda cells: cells.numeric < MOST and (cells.length > 1.5 or cells.variety > 0.2),
    **dict.fromkeys(("edition", "unit", "month"), lambda cells: cells.length < 4),
    "email": lambda cells: cells.matching(".*@.*") >= MOST,
    "coordinate": lambda cells: cells.numeric >= MOST,
    "sex": lambda cells: len(set(cells.texts)) < 10 or cells.is_sex,
    **dict.fromkeys(IDENTIFIERS, lambda cells: cells.digits >= MOST and cells.variety > 0.05),
    "entry-date": lambda cells: cells.shape == "date",
    "suffix": lambda cells: cells.share(lambda words: words[0] in PERSONS) >= MOST,
    "model-number": lambda cells: cells.digits >= MOST and cells.length < 4,
}


def _by_pattern(cells: Cells) -> str | None:
    found = (kind for kind, pattern in _BY_VALUE.items() if cells.matching(pattern) >= MOST)
    return next(found, None)


def _by_values(cells: Cells) -> str:
    if cells.shape == "date":
        return "year" if cells.matching(r"\W*\d{4}(\.0)?\W*") >= MOST else "date"
    if kind := _by_pattern(cells):
        return kind
    if cells.is_sex and cells.numeric < MOST:
        return "sex"
    streets = cells.share(lambda words: any(w in STREETS or _STREET.search(w) for w in words))
    if cells.digits >= MOST and streets >= 0.5 and cells.length < 10:
        return "address"
    if sum(bool(_LIST.search(text)) for text in cells.texts) > 0.4 * len(cells.texts):
        return "list"
    if cells.shape in ("number", "code", "category"):
        return cells.shape
    return _by_names(cells) or ("description" if cells.length > 8 else "words")


def _by_names(cells: Cells) -> str | None:
    """Tell persons and firms by the words in their names."""
    given, family = known("female", "male"), known("family")
    if cells.firms >= 0.15 and cells.length < 8:
        return "organisation"
    if cells.length < 1.5:
        first = cells.share(lambda words: words[0] in given)
        last = cells.share(lambda words: words[-1] in family)
        if max(first, last) >= MOST:
            return "given-name" if first > last else "family-name"
        return None
    # "Amber" and "Ale" are given names too, but no one name is in every tenth of a list of persons.
    counts = Counter(word for words in set(map(tuple, cells.words)) for word in set(words))
    most = max(len(cells.words) / 10, 10)
    named = cells.share(lambda words: any(w in given and counts[w] <= most for w in words))
    return "full-name" if cells.length < 4 and cells.digits < 0.2 and named >= MOST else None


def _in_company(meaning: str, cells: Cells, found: set[str]) -> str:
    """Settle what depends on the other columns: a title may be a job's, a book's or a product's."""
    of_persons = bool(found & {"sex", "birth-date", "birth-year"})
    is_measured = bool(found & {"measure", "price", "amount"})
    for_sale = "model-number" in found or (is_measured and "parent" in found)
    for_sale &= not found & {"people", "address", "phone", "pages"}
    if meaning == "name":
        if cells.length < 1.6 and len(found & {"given-name", "family-name"}) == 1:
            return "family-name" if "given-name" in found else "given-name"
        if for_sale or (is_measured and cells.digits > 0.4):
            return "product"
        if found & {"given-name", "family-name"} and cells.length < 4 and cells.firms < 0.15:
            return "full-name"
        if by_words := _by_names(cells):
            return "name" if "people" in found and by_words != "full-name" else by_words
        return "full-name" if of_persons and cells.length < 4 else "name"
    if meaning == "title":
        is_work = found & {"people", "volume", "pages", "doi", "isbn"}
        is_job = found & {"email", "phone", "organisation"} or of_persons or cells.variety < 0.5
        if not is_work and (found & _OF_PERSONS or ("name" in found and is_job)):
            return "category"
        return "product" if for_sale else meaning
    if meaning in ("pages", "volume") and not found & {"people", "year", "date"}:
        return "number"  # a count, and no place in a journal
    if meaning == "address" and "title" in found:
        return "place"  # a publisher's
    if meaning in ("month", "day") and not (set(DATE_PARTS[1:]) <= found):
        return "category"
    if meaning == "number" and "volume" in found and words_of(cells.header) in ("number", "no"):
        return "volume"
    if meaning == "people" and words_of(cells.header).startswith("contact") and "name" not in found:
        return "people" if "organisation" in found else "full-name"
    return meaning


def _with_a_name(meanings: list[str], columns: Sequence[Cells]) -> list[str]:
    """Let one sort of column name the entities: a person's employer only describes the person."""
    things = [at for at, each in enumerate(meanings) if each in ("name", "organisation")]
    if any(columns[at].hints for at in things):  # persons beside them, under any other header
        pairs = zip(meanings, columns, strict=True)
        meanings = ["people" if m in _OF_PERSONS and not e.hints else m for m, e in pairs]
    named = max(things, key=lambda at: (meanings[at] == "name", columns[at].distinct), default=0)
    meanings = ["parent" if at in things and at != named else m for at, m in enumerate(meanings)]
    found = set(meanings)
    if found & {*_OF_PERSONS, "title", "product", "name"}:
        meanings = ["parent" if each == "organisation" else each for each in meanings]
    elif not found & {"organisation", "address"}:
        worded = ("words", "description", "people", "parent", "list")
        choices = [at for at, each in enumerate(meanings) if each in worded]
        # Of the columns that vary about as much as any, the first.
        most = max((columns[at].variety for at in choices), default=0)
        for at in [at for at in choices if columns[at].variety >= 0.8 * most][:1]:
            by_words = _by_names(columns[at]) if len(meanings) == 1 else None
            meanings[at] = by_words or ("text" if columns[at].length > 6 else "name")
    if "title" in found:  # a work's author may be a person, but does not name it
        roles = {*_OF_PERSONS, "name"}
        meanings = ["people" if each in roles else each for each in meanings]
    return meanings
