"""Each kind's normal form: patterns replaced in the cells, and then words in the folded text."""

import functools
from typing import Any, NamedTuple

import numpy as np

from saltus import PluginError, execute, kernel, unchecked_kernel
from saltus_coref.matching.arrays import Array
from saltus_coref.matching.kinds import vocabulary
from saltus_coref.matching.kinds.catalogue import KINDS, added_kinds, built_in
from saltus_coref.matching.kinds.lexicon import as_texts, hashes, known, place_in
from saltus_coref.matching.kinds.quantities import in_base_units
from saltus_coref.matching.kinds.stand_ins import STAND_INS
from saltus_coref.matching.kinds.vocabulary import SPELLED_MONTH
from saltus_coref.matching.text.letters import (
    MAX_LETTERS,
    SPACE,
    ZERO,
    Texts,
    fold_column,
    is_digit,
)
from saltus_coref.matching.text.scripts import romanised
from saltus_coref.matching.text.terms import hash_of

PHONE_DIGITS = 9  # the last so many, which leaves out the country and the trunk prefix
_MARKUP = r"&#?\w{2,8};|</?[a-z]{1,6}>", ""
_FIRST_NUMBER = r"(?s)^\D*0*(\d+).*", r"\1"
_ISSN = r"(?s)^\D*\d{4}-?\d{3}[\dXx]([^\dXx-].*)?$", ""  # of the journal, which often has two
# Scripts that have no spaces attach a company's legal form to its name, at either end.
_COMPANY_FORMS = (
    r"(株式|有限|合同|合資|合名)会社|[(\x{ff08}][株有同주유][)\x{ff09}]|[㈱㈲㈜]|(股份)?(有限([责責]任)?)?公司"
    r"|(주식|유한)\s?회사|^\s*(ООО|[ОЗП]?АО|ТОВ)\s|\s(ООО|[ОЗП]?АО|ТОВ)\s*$"  # noqa: RUF001
)
_FIRMS = ("name", "organisation", "parent")
_WITH_QUANTITIES = ("product", "name", "words", "category", "measure")
_THOUSANDS = r"(\d),(\d{3})\b", r"\1\2"
_FINAL_ZEROS = r"^(\D*\d+)[.,]0*(\D*)$|^(\D*\d+[.,]\d*[1-9])0+(\D*)$", r"\1\2\3\4"
# A refund is no copy of its payment.
_NEGATIVE = r"^[^\pL\d]*[-\x{2212}(]\p{Sc}?\s*([\d.,]*[1-9][\d.,]*)[^\pL\d]*$", r"\1 minus"
# Folding drops signs, which are all that tells some grades, ranges and models apart.
_SIGNS = (
    (r"(\w)\+(\s|$)", r"\1 plus\2"),
    (r"^\s*(\pL{1,2})-\s*$", r"\1 minus"),
    (r"^\s*<=?\s*(\d)", r"under \1"),
    (r"^\s*>=?\s*(\d)", r"over \1"),
)
_PATTERNS = {
    **dict.fromkeys(("category", "words", "name"), _SIGNS),
    "title": (
        _MARKUP,
        (r"(?i)(\S)\s*(\[(review|\d+ refs|erratum appears[^\]]*)\]\W*)+$", r"\1"),
        (r"(?i)^(.+), (the|an?|l[ae]s?|el|il|die|der|das)$", r"\2 \1"),  # as catalogues file it
    ),
    "people": (_MARKUP,),
    "product": (
        _MARKUP,
        _SIGNS[0],
        (r"(\d)\s(?i:(mb))\b", r"\1\2"),
        (r"(\d)(?i:-?in|[ -]?inch(es)?)\b", r"\1"),  # as with an inch mark
        (r"(\d)\s(?i:(pro|plus|max|mini|lite|ultra|xl))\b", r"\1\2"),  # part of the model
    ),
    "address": ((r"(?i)(\pL)(strasse|str\b)", r"\1 str"), (r"(\d)(?i:st|nd|rd|th)\b", r"\1")),
    "doi": ((r"(?i)^\s*(https?://(dx\.)?doi\.org/|doi:?\s*)", ""),),
    "isbn": (_ISSN, (r"[- ]", ""), (r"(?s)^\D*(?:97[89])?(\d{9})[\dXx].*", r"\1")),
    "pages": (_FIRST_NUMBER,),
    "edition": (_FIRST_NUMBER,),
    "year": ((r"(?s)^.*?\b([12]\d{3})\b.*", r"\1"),),
    **dict.fromkeys(("measure", "price", "amount"), (_THOUSANDS, _FINAL_ZEROS, _NEGATIVE)),
    "number": (_THOUSANDS, _NEGATIVE),  # its final zeros may count, as in version 3.10
    "code": (_NEGATIVE,),
}
_WORDS = {
    "given-name": vocabulary.PERSONS,
    "family-name": vocabulary.PERSONS,
    "full-name": vocabulary.PERSONS,
    "suffix": vocabulary.PERSONS,
    "sex": vocabulary.SEXES,
    **dict.fromkeys(("birth-date", "date", "entry-date"), vocabulary.DATES),
    "address": vocabulary.ADDRESSES,
    "unit": vocabulary.ADDRESSES,
    "name": vocabulary.FIRMS,
    "organisation": vocabulary.FIRMS,
    "title": vocabulary.TITLES,
    "people": vocabulary.AUTHORS,
    "edition": vocabulary.NUMERALS | dict.fromkeys(("ed", "edn", "edition"), ""),
}


class _Rewriting(NamedTuple):
    word: Array  # sorted hashes
    replacement: Texts
    legal_forms: Array  # sorted hashes, dropped from the end of a name
    initials: bool  # join single letters, as in "B P"
    umlauts: bool  # read "ue" as "u", since an umlaut is folded to that
    whole: bool  # keep a cell that would lose all its words


def normalised(cells: Any, meaning: str, all_scripts: bool = False) -> Texts:
    """Fold an Arrow array of strings, to the normal form of its kind if it has one."""
    import pyarrow.compute as pc

    if meaning and meaning not in KINDS:
        cells, meaning = _by_plugin(cells, meaning), built_in(meaning)
    if meaning in _FIRMS and not pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        cells = pc.replace_substring_regex(cells, _COMPANY_FORMS, " ")
    cells = romanised(cells, all_scripts)
    if meaning in STAND_INS:
        cells = pc.if_else(pc.match_substring_regex(cells, STAND_INS[meaning]), "", cells)
    if meaning in _WITH_QUANTITIES:
        cells = in_base_units(cells)
    for pattern, replacement in _PATTERNS.get(meaning, ()):
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    texts = fold_column(_fixed_point(cells) if meaning == "coordinate" else cells)
    if meaning in _WORDS:
        texts = _through(_rewrite, texts, _rewriting(meaning))
    if meaning in ("date", "birth-date", "entry-date"):
        texts = _through(_order_dates, texts, np.zeros(3, np.int64), meaning == "date")
    return _through(_last_digits, texts) if meaning == "phone" else texts


def _by_plugin(cells: Any, meaning: str) -> Any:
    import pyarrow as pa

    built_in(meaning)  # raises the error for a plugin that is missing
    part, coded = added_kinds()[meaning], cells.dictionary_encode()
    if part.normalise is None:
        return cells
    try:
        forms = [cell and part.normalise(cell) for cell in coded.dictionary.to_pylist()]
        return pa.array(forms, pa.string()).fill_null("").take(coded.indices)
    except Exception as error:
        raise PluginError(f"The {part} could not normalise a cell: {error!r}.") from error


def _fixed_point(cells: Any) -> Any:
    """Write degrees as a whole number of steps of about 11 m. Zero stands for unknown."""
    import pyarrow as pa
    import pyarrow.compute as pc

    cells = pc.replace_substring(pc.utf8_trim_whitespace(cells), ",", ".")
    valid = pc.match_substring_regex(cells, r"^-?\d{1,3}(\.\d*)?$")
    degrees = pc.if_else(valid, cells, "0").cast(pa.float64()).to_numpy()
    steps = pa.array(np.rint((degrees + 2000) * 1e4).astype(np.int64)).cast(cells.type)
    return pc.if_else(valid, pc.if_else(pa.array(degrees == 0), "", steps), cells)


@functools.cache
def _rewriting(meaning: str) -> _Rewriting:
    table, is_firm = _WORDS[meaning], meaning in ("name", "organisation")
    word, replacements = hashes(list(table)), list(table.values())
    order = np.argsort(word)
    return _Rewriting(
        word[order],
        as_texts([replacements[at] for at in order]),
        np.sort(hashes(list(known("legal forms")) if is_firm else [])),
        is_firm,
        is_firm or meaning == "family-name",
        meaning not in ("sex", "people", "suffix"),
    )


def _through(work: Any, texts: Texts, *more: Any) -> Texts:
    """No cell grows by more than a few letters."""
    room = len(texts.letters) + 8 * texts.records + MAX_LETTERS
    out = Texts(np.empty(room, np.uint8), np.zeros_like(texts.start), 1)
    execute(work, texts, out, *more)
    return out._replace(letters=out.letters[: out.start[-1]])


@unchecked_kernel
def _append(source: Array, first: int, last: int, out: Array, size: int) -> int:
    for at in range(first, last):
        out[size + at - first] = source[at]
    return size + last - first


@unchecked_kernel
def _read_word(texts: Texts, at: int, last: int, how: _Rewriting, out: Array, size: int) -> Any:
    """Copy a word, and return where the next begins and the new size of `out`."""
    letters, begin = texts.letters, at
    while at < last and letters[at] != SPACE:
        out[size], size, at = letters[at], size + 1, at + 1
    if how.initials and at == begin + 1 and not is_digit(letters[begin]):
        while at + 1 < last and (at + 2 == last or letters[at + 2] == SPACE):
            if is_digit(letters[at + 1]):
                break
            out[size], size, at = letters[at + 1], size + 1, at + 2
    return at + 1, size


@unchecked_kernel
def _without_umlauts(letters: Array, first: int, last: int) -> int:
    size = first + 1
    for at in range(first + 1, last):
        if not (letters[at] == 101 and letters[size - 1] in (97, 111, 117)):
            letters[size], size = letters[at], size + 1
    return size


@unchecked_kernel
def _rewrite(texts: Texts, out: Texts, how: _Rewriting) -> None:
    letters, forms = out.letters, how.replacement
    for cell in range(len(texts.start) - 1):
        at, last, first = texts.start[cell], texts.start[cell + 1], out.start[cell]
        size = kept = first
        room = min(last - at + 6, MAX_LETTERS - 2)
        while at < last:
            begin = size + (size > first)
            letters[size] = SPACE
            at, end = _read_word(texts, at, last, how, letters, begin)
            word = hash_of(letters, begin, end)
            found = place_in(how.word, word)
            if found >= 0:
                ends = forms.start[found], forms.start[found + 1]
                end = _append(forms.letters, ends[0], ends[1], letters, begin)
            elif how.umlauts:
                end = _without_umlauts(letters, begin, end)
            if begin < end <= first + room:
                size = end
                if begin == first or place_in(how.legal_forms, word) < 0:
                    kept = end
        if kept == first and how.whole:
            kept = _append(texts.letters, texts.start[cell], last, letters, first)
        out.start[cell + 1] = kept


@kernel
def _as_date(first: int, second: int, third: int) -> int:
    """Return yyyymmdd, or 0. Where nothing tells the day from the month, the day comes first."""
    year, month, day = (first, second, third) if first >= 1000 else (third, second, first)
    if day > SPELLED_MONTH or (first < 1000 and day <= 12 < month < SPELLED_MONTH):
        month, day = day, month
    month -= SPELLED_MONTH * (month > SPELLED_MONTH)
    return (
        year * 10_000 + month * 100 + day if 1000 <= year <= 9999 and max(month, day) < 100 else 0
    )


@unchecked_kernel
def _order_dates(texts: Texts, out: Texts, parts: Array, timed: bool) -> None:
    """What is no whole date stays, but a mistyped one loses its gaps.

    If `timed`, a time of day follows the date.
    """
    for cell in range(len(texts.start) - 1):
        first, last, size = texts.start[cell], texts.start[cell + 1], out.start[cell]
        count, inside, clock = 0, False, last
        parts[:] = 0
        for at in range(first, last):
            letter = texts.letters[at]
            count += is_digit(letter) and not inside
            inside = is_digit(letter)
            if inside and count <= 3:
                parts[count - 1] = min(parts[count - 1] * 10 + letter - ZERO, 10**9)
            elif inside:
                clock = min(clock, at)
        date = _as_date(parts[0], parts[1], parts[2]) if count >= 3 else 0
        for place in range(8 * (date > 0)):
            out.letters[size + 7 - place] = ZERO + date // 10**place % 10
        end = size + 8 * (date > 0)
        if date and timed and clock < last:
            out.letters[end] = SPACE
            end = _append(texts.letters, clock, min(last, clock + 30), out.letters, end + 1)
        for at in range(first, first if date else last):
            if count != 3 or texts.letters[at] != SPACE:
                out.letters[end], end = texts.letters[at], end + 1
        out.start[cell + 1] = end


@unchecked_kernel
def _last_digits(texts: Texts, out: Texts) -> None:
    """Letters after the number start an extension."""
    for cell in range(len(texts.start) - 1):
        first = size = out.start[cell]
        for at in range(texts.start[cell], texts.start[cell + 1]):
            if is_digit(texts.letters[at]):
                out.letters[size], size = texts.letters[at], size + 1
            elif texts.letters[at] != SPACE and size > first + 5:
                break
        begin = max(size - PHONE_DIGITS, first)
        out.start[cell + 1] = _append(out.letters, begin, size, out.letters, first)
