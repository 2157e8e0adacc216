"""Finds where each reference starts in a pasted bibliography, and joins its wrapped lines."""

import itertools
import logging
import re
import statistics
from collections.abc import Sequence
from typing import NamedTuple

LAYOUTS = ("auto", "lines", "paragraphs")
NARROWEST, WIDTH = 30, 130  # characters; a line outside these was not wrapped
_MARKER = re.compile(
    r"\s*(?:\[(?P<a>\d{1,4})\]\.?\s*|\((?P<b>\d{1,3})\)\s+|(?P<c>\d{1,3})[.)](?:\s+|(?=[A-Z])|$)"
    r"|(?P<d>\d{1,3})\s+(?=[^\W\d])|\[[^\W\d][\w+ ]{0,20}\d\d[a-z]?\]\s+|[-*\u2022\u25aa]\s+)"
)
_HEADING = re.compile(
    r"[\s#\d.]*(references?( cited| list)?|bibliograph(y|ie)|works cited|literature?( cited)?"
    r"|literaturverzeichnis|références|referencias|bibliografía)\W*",
    re.IGNORECASE,
)
_FINISHED = re.compile(r"(\w\w|\d|\W)[.\u3002]\W*$|(https?://|doi:|\b10\.\d{4,}/)\S+$")
_NAME = re.compile(r"([A-Z]\. ?)+[A-Z]\w+|[A-Z][\w'-]+, [A-Z]\.")
_YEAR = re.compile(r"(?<!\d)(1[5-9]|20)\d\d(?!\d)")
_LINK = re.compile(r"(?i)(?:https?:|www\.|doi: ?10\b|doi\.org|\b10\.\d{4,9}\b)\S*")
_OPENING = re.compile(rf"{_NAME.pattern}|[A-Z][\w'-]+ [A-Z]{{1,3}}[,.]")  # "Fox AB," too


class Entry(NamedTuple):
    """A reference's first line, its text, and its number or key in the list, if it has one."""

    line: int
    text: str
    marker: str = ""


def entries(lines: Sequence[Entry], layout: str, source: str) -> list[Entry]:
    """`lines` are those with text. Every word of them, but a heading, is in one entry."""
    log = logging.getLogger("saltus")
    if layout == "lines":
        return list(lines)
    headings = [each for each in lines if len(each.text) < 60 and _HEADING.fullmatch(each.text)]
    if len(headings) < len(lines):
        for each in headings:
            log.info(
                "%s, line %d: '%s' is read as a heading.", source, each.line, each.text.strip()
            )
        lines = [each for each in lines if each not in headings]
    gaps = [True, *(b.line > a.line + 1 for a, b in itertools.pairwise(lines))]
    marked = _marked(lines)
    if layout == "paragraphs":
        starts = gaps
    elif any(marked) and not _stand_alone([e for e, m in zip(lines, marked, strict=True) if not m]):
        starts = _numbered(lines, marked, gaps)
    else:
        starts = _unnumbered(lines, gaps)
    bounds = [*(at for at, start in enumerate(starts) if start), len(lines)]
    found = [_join(lines[low:high], marked[low]) for low, high in itertools.pairwise(bounds)]
    if len(found) < len(lines):
        log.info(
            "%s: %d lines are read as %d references. If that is wrong, give --layout.",
            *(source, len(lines), len(found)),
        )
    return found


def _marked(lines: Sequence[Entry]) -> list[bool]:
    """Tell which lines open an item. A wrapped line may start with a number too, out of turn."""
    styles: dict[str, list[tuple[int, int | None]]] = {}
    for at, each in enumerate(lines):
        if marker := _MARKER.match(each.text):
            number = int(marker[marker.lastgroup]) if marker.lastgroup else None
            styles.setdefault(marker.lastgroup or marker[0].strip()[0], []).append((at, number))
    marked = [False] * len(lines)
    for style, found in styles.items():
        items: list[tuple[int, int | None]] = []
        for (at, number), (_, following) in itertools.pairwise([*found, (0, None)]):
            last = items[-1][1] if items else None
            if (
                number is None
                or style == "a"
                or at == 0
                or (last is not None and 0 < number - last <= 3 and following != last + 1)
                or (following == number + 1 and (number == 1 or following != (last or -1) + 1))
            ):
                items.append((at, number))
        # A few stray numbers do not make a list.
        if len(items) >= min(2, len(lines)) or (items and items[0][0] == 0 and style == "a"):
            numbers = [number for _, number in items]
            in_turn = sum(a is None or b == a + 1 for a, b in itertools.pairwise(numbers))
            if 2 * in_turn >= len(items) - 1 or 2 * len(items) > len(lines):
                for at, _ in items:
                    marked[at] = True
    return marked


def _stand_alone(unmarked: Sequence[Entry]) -> bool:
    """Tell whether most of these lines are whole references, so that markers are strays."""
    whole = sum(_is_whole(each.text) and _NAME.match(each.text) is not None for each in unmarked)
    long = sum(len(each.text) > WIDTH for each in unmarked)
    return max(whole, long) > max(0.3 * len(unmarked), 2)


def _numbered(lines: Sequence[Entry], marked: list[bool], gaps: list[bool]) -> list[bool]:
    """Lines between two markers continue the first. Those outside the list are read apart."""
    first, last = marked.index(True), len(marked) - 1 - marked[::-1].index(True)
    starts = list(marked)
    starts[:first] = _unnumbered(lines[:first], gaps[:first])
    text = ""
    for at in range(first, len(lines)):
        if not marked[at] and _is_whole(text) and _is_whole(lines[at].text):
            starts[at] = gaps[at] or (at > last and not lines[at].text[0].isspace())
        elif not marked[at] and at > last:
            starts[at] = gaps[at] and _is_whole(text)
        text = lines[at].text if starts[at] else f"{text[-500:]} {lines[at].text}"
    return starts


def _is_dated(text: str) -> bool:
    return bool(_YEAR.search(_LINK.sub("", text)))


def _is_whole(text: str) -> bool:
    return len(text) > 40 and _is_dated(text) and bool(_FINISHED.search(text.rstrip()[-300:]))


def _in_paragraphs(lines: Sequence[Entry], gaps: list[bool]) -> bool:
    """Tell whether empty lines part the references, and not only sections or pages of them."""
    bounds = [*(at for at, gap in enumerate(gaps) if gap), len(lines)]
    paragraphs = [lines[low:high] for low, high in itertools.pairwise(bounds) if high > low + 1]
    single = sum(_is_one_reference([each.text.strip() for each in own]) for own in paragraphs)
    return len(bounds) > 2 and single > 0.7 * len(paragraphs)


def _is_one_reference(texts: list[str]) -> bool:
    dated = [at for at, text in enumerate(texts) if _is_dated(text)]
    if len(texts[0]) < NARROWEST or not 0 < len(dated) <= 3:
        return False
    opens = (
        _OPENING.match(texts[at]) and (_FINISHED.search(texts[at - 1]) or at - 1 in dated)
        for at in range(dated[0] + 1, dated[-1] + 1)
    )
    return not any(opens) and sum(map(_is_whole, texts)) < 2


def _unnumbered(lines: Sequence[Entry], gaps: list[bool]) -> list[bool]:
    """Follow hanging indents or empty lines, unless the lines are references by themselves."""
    indents = [len(each.text) - len(each.text.lstrip()) for each in lines]
    dated = sum(_is_dated(each.text) for each in lines)
    if _in_paragraphs(lines, gaps):
        return gaps
    if not lines or dated > 0.8 * len(lines):
        return [True] * len(lines)
    if indents[0] == min(indents) and sum(i > indents[0] for i in indents) > 0.2 * len(lines):
        return [indent == indents[0] for indent in indents]
    lengths = [len(each.text.rstrip()) for each in lines]
    if max(lengths) > WIDTH:
        return [True] * len(lines)
    open_ended = [not _FINISHED.search(each.text.rstrip()) for each in lines]
    inner = [at - 1 for at, gap in enumerate(gaps) if not gap]  # lines that another follows
    broken = sum(open_ended[at] and lengths[at] >= NARROWEST for at in inner)
    if sum(gaps) > 1 and dated <= 1.5 * sum(gaps) and broken > 0.25 * len(inner):
        return gaps
    widths = [length for length, is_open in zip(lengths, open_ended, strict=True) if is_open]
    runs_on = len(widths) >= 0.25 * len(lines) or any(
        is_open and following.text.split()[0].rstrip(".,").islower()
        for is_open, following in zip(open_ended, lines[1:], strict=False)
    )
    if not runs_on or statistics.median(widths) < max(0.8 * max(lengths), NARROWEST):
        return [True] * len(lines)
    return _by_margin(lines, gaps, max(lengths))


def _by_margin(lines: Sequence[Entry], gaps: list[bool], width: int) -> list[bool]:
    """With no other sign, a line ends a reference if the next word would have fitted on it."""
    starts, text = [True], lines[0].text
    for (previous, each), gap in zip(itertools.pairwise(lines), gaps[1:], strict=True):
        word = each.text.split()[0]
        had_room = len(previous.text.rstrip()) + 1 + len(word) <= 0.9 * width
        opens_with_name = _NAME.match(each.text)
        starts.append(gap or had_room or (_is_whole(text) and opens_with_name is not None))
        text = each.text if starts[-1] else f"{text[-500:]} {each.text}"
    return starts


def _continues_link(last: str, line: str) -> bool:
    """Tell whether a line goes on with the DOI or address in `last`, the word before it."""
    word, *rest = line.split()
    is_plain = re.fullmatch(r"\W*[^\W\d]+\W*", word) is not None  # such as "Accessed"
    is_ending = re.fullmatch(r"(html?|pdf|org|com)\W*", word) is not None
    if _LINK.match(word) and not last.endswith(("//", ".org/", "dx.")):
        return False
    if re.match(r"[(\[]|(?i:pmc?id|arxiv|is[sb]n)", word) and not re.match(r"\(\d\d\)", word):
        return False
    if last.endswith(("-", "_", "=", "//")) or re.search(r"10\.\d{4,9}/$", last):
        return True
    is_year = re.fullmatch(r"(19|20)\d\d\W*", word) is not None
    if last.endswith(("/", ".")):
        return is_ending or not (is_year or (is_plain and (rest or word[0].isupper())))
    return last[-1].isalnum() and not (is_year or is_plain) and (not rest or word[0] in "./-_")


def _join(lines: Sequence[Entry], marked: bool) -> Entry:
    marker = _MARKER.match(lines[0].text) if marked else None
    pieces = [lines[0].text[marker.end() if marker else 0 :].strip()]
    for previous, each in itertools.pairwise(lines):
        end, text = previous.text.rstrip()[-2:], each.text.strip()
        last = "".join(pieces[-6:]).rpartition(" ")[2]
        if _LINK.search(last):
            pieces.append("" if _continues_link(last, text) else " ")
        elif re.fullmatch(r"[^\W\d][-\u00ad]", end) and text[0].islower():
            pieces[-1] = pieces[-1][:-1]  # a word broken at the margin
        elif not re.fullmatch(r"\w[-\u2013/]", end):
            pieces.append(" ")
        pieces.append(text)
    text = "".join(pieces).strip()
    if marker and text:
        return Entry(lines[0].line, text, marker[0].strip())
    return Entry(lines[0].line, text or lines[0].text)
