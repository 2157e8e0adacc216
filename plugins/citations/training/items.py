"""Invents bibliographic items in CSL-JSON, from the titles, journals and names of real ones."""

import csv
import gzip
import itertools
import json
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from faker import Faker

Item = dict[str, Any]
Choice = TypeVar("Choice")
SPLITS = ("train",) * 8 + ("dev", "test")
TABLES = (
    *("dblp_acm", "sysreview_cytology", "sysreview_digital_work", "sysreview_haematology"),
    *("sysreview_respiratory", "sysreview_stroke"),
)
SHARES = {
    "article-journal": 0.52,
    "book": 0.1,
    "edited": 0.04,
    "chapter": 0.1,
    "paper-conference": 0.09,
    "thesis": 0.03,
    "report": 0.04,
    "webpage": 0.02,
    "dataset": 0.02,
    "software": 0.01,
    "preprint": 0.03,
}
LOCALES = ("en_US", "en_GB", "de_DE", "fr_FR", "es_ES", "it_IT", "nl_NL", "pl_PL", "sv_SE", "en_IN")
_BODIES = (
    *("{land} {topic} {body}", "{body} for {topic}", "{body} of {land}", "National {topic} {body}"),
    *("{body} on {topic} and {topic}", "World {topic} {body}", "{name} {body}", "{short}"),
    *("{land} {body} of {topic}", "{name} {topic} {body}", "The {name} {body}"),
)
_BODY_WORDS = (
    "Agency Association Authority Bank Board Bureau Centre Commission Committee Consortium Council "
    "Department Foundation Group Institute Ministry Office Organization Society Team Trust Union"
)
_TOPICS = (
    "Agriculture Cancer Climate Education Energy Environment Finance Forestry Health Housing "
    "Justice Labour Medicine Research Safety Science Standards Statistics Trade Transport Water"
)
_PRESSES = (
    *("{name} Press", "{city} University Press", "University of {city} Press", "{name} & {name}"),
    *("{name} Books", "{name}", "{name} Publishing", "{name}-{name}", "{name} Academic"),
)
_SCHOOLS = ("University of {city}", "{city} University", "{city} Institute of Technology")
_MEETINGS = (
    *("Proceedings of the {nth} {meeting} on {theme}", "{nth} International {meeting} on {theme}"),
    *("Proc. {short} {meeting} on {theme}", "International {meeting} on {theme} ({short})"),
)
_THESES = ("PhD thesis", "Doctoral dissertation", "Master's thesis", "Ph.D. dissertation")
_PHYSICS = (
    "Phys. Rev. Lett.|Phys. Rev. B|Phys. Rev. D|Nucl. Phys. B|Phys. Lett. A|J. Chem. Phys.|Nature|"
    "Science|Astrophys. J.|Eur. Phys. J. C|Appl. Phys. Lett.|Rev. Mod. Phys.|PLoS ONE|JHEP|BMJ|Cell"
)
_PLAIN = re.compile(r"[A-Z][^\[\]{}<>\\$&#*\"=;]{18,170}[\w?]")
_PERSON = re.compile(r"((?:(?:van|de|von|der) )*[^\W\d][^\W\d'-]+(?:['-]\w+)?), ([A-Z][\w. -]*)")


def split_of(text: str) -> str:
    return SPLITS[zlib.crc32(re.sub(r"\W", "", text).lower().encode()) % len(SPLITS)]


def _real(data: Path) -> Iterator[tuple[str, str]]:
    for name in TABLES:
        path = next((data / "er" / name).glob("records.csv*"))
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        for row in csv.DictReader(content.decode().splitlines()):
            if _PLAIN.fullmatch(row["title"]):
                yield "title", row["title"]
            if re.fullmatch(r"[A-Z][\w :-]{3,70}", row.get("journal", "")):
                yield "journal", row["journal"]
            names = row.get("author", "").split(" and ")
            yield from (("person", each) for each in names if _PERSON.fullmatch(each))


def _labelled(data: Path) -> Iterator[tuple[str, str]]:
    for line in (data / "references/anystyle/tokens.jsonl").read_text("utf-8").splitlines():
        record = json.loads(line)
        pairs = zip(record["labels"], record["tokens"], strict=True)
        for label, run in itertools.groupby(pairs, lambda pair: pair[0]):
            text = " ".join(token for _, token in run).strip(' .,:;"\u201c\u201d')
            if re.fullmatch(r"[A-Z][\w ,:'&-]{3,120}", text):
                yield label, text


def pools(data: Path, split: str) -> dict[str, list[str]]:
    """No title, journal or person is in two splits. AnyStyle's are for training alone."""
    found = defaultdict(set)
    for kind, text in _real(data):
        if split_of(text) == split:
            found[kind].add(text)
    for kind, text in _labelled(data) if split == "train" else ():
        found[f"other {kind}"].add(text)
    return {kind: sorted(texts) for kind, texts in found.items()}


class Inventor:
    def __init__(self, pools: dict[str, list[str]], seed: int) -> None:
        self.pools, self.rng = pools, np.random.default_rng(seed)
        self.fakers = [Faker(each) for each in LOCALES]
        for each in self.fakers:
            each.seed_instance(seed)

    def bibliography(self, count: int, first: int = 0) -> list[Item]:
        """Some items share their authors, which many styles then replace by a dash."""
        items: list[Item] = []
        for at in range(count):
            item = self._item(str(self.rng.choice(list(SHARES), p=list(SHARES.values()))))
            if items and "author" in item and "author" in items[-1] and self._chance(0.06):
                item["author"] = items[-1]["author"]
            items.append(item | {"id": str(first + at)})
        return items

    def _chance(self, share: float) -> bool:
        return bool(self.rng.random() < share)

    def _pick(self, choices: Sequence[Choice]) -> Choice:
        return choices[self._number(0, len(choices))]

    def _number(self, low: int, high: int) -> int:
        return int(self.rng.integers(low, high))

    def _drawn(self, kind: str, other: float) -> str:
        more = self.pools.get(f"other {kind}")
        return self._pick(more if more and self._chance(other) else self.pools[kind])

    def _filled(self, patterns: Sequence[str]) -> str:
        faker, nth = self._pick(self.fakers), self._number(4, 21)
        makers: dict[str, Callable[[], str]] = {
            "land": self.fakers[0].state,
            "name": faker.last_name,
            "city": faker.city,
            "topic": lambda: self._pick(_TOPICS.split()),
            "body": lambda: self._pick(_BODY_WORDS.split()),
            "short": lambda: faker.lexify("?" * self._number(3, 6)).upper(),
            "nth": lambda: f"{nth}th",
            "meeting": lambda: self._pick(("Conference", "Workshop", "Symposium")),
            "theme": lambda: self._short_title().title(),
        }
        return re.sub(r"\{(\w+)\}", lambda found: makers[found[1]](), self._pick(patterns))

    def _short_title(self) -> str:
        words = re.findall(r"[^\W\d][\w-]*", self._drawn("title", 0.5))[: self._number(2, 8)]
        while len(words) > 1 and len(words[-1]) < 5:
            words.pop()
        return " ".join(words)

    def _people(self, most: int) -> list[Item]:
        people, spelled = [], self._chance(0.7)
        for _ in range(min(self.rng.geometric(0.33), most)):
            family, given = self._pick(self.pools["person"]).split(", ")
            if spelled:
                faker = self._pick(self.fakers)
                given = faker.first_name() + f" {given[0]}." * self._chance(0.3)
                family = faker.last_name() if self._chance(0.4) else family
            people.append({"family": family, "given": given})
        return people

    def _pages(self) -> str:
        first = self._number(130, 1400) if self._chance(0.7) else self._number(32, 130)
        lead = self._pick("SeA") * self._chance(0.04)
        return f"{lead}{first}-{lead}{first + self._number(2, 30)}"

    def _published(self) -> Item:
        known = self.pools.get("other publisher")
        press = self._pick(known) if known and self._chance(0.6) else self._filled(_PRESSES)
        known = self.pools.get("other location")
        place = self._pick(known) if known and self._chance(0.6) else self._filled(["{city}"])
        state = f", {self.fakers[0].state_abbr()}" * ("," not in place and self._chance(0.15))
        placed = {"publisher-place": place + state} if self._chance(0.8) else {}
        return {"publisher": press} | placed

    def _article(self) -> Item:
        journal = self._drawn("journal", 0.3)
        words = [each for each in journal.split() if len(each) > 3 or each.isupper()]
        short = [re.sub(r"(?<=\w{3}[^aeiou])\w{3,}", ".", each) for each in words]
        item = {"container-title": journal, "page": self._pages()}
        if len(short) > 1 and ":" not in journal:
            item["container-title-short"] = " ".join(short).replace("Jour.", "J.")
        if self._chance(0.1):
            item = {"container-title": self._pick(_PHYSICS.split("|")), "page": self._pages()}
            item["page"] = str(self._number(10_000, 250_000)) if self._chance(0.5) else item["page"]
        if self._chance(0.65):
            part = self._pick((" Pt 1", " Suppl 2", " Suppl", " Pt A")) * self._chance(0.06)
            item["issue"] = f"{self._number(1, 13)}{part}"
        if self._chance(0.1):
            item["PMID"] = str(self._number(10**6, 4 * 10**7))
        return item | {"volume": str(self._number(13, self._pick((32, 32, 130, 600))))}

    def _item(self, kind: str) -> Item:
        year, faker = self._number(1950, 2024), self.fakers[0]
        date = [year, self._number(1, 13), self._number(1, 29)][: self._pick((1, 1, 1, 2, 3))]
        item: Item = {"type": kind, "title": self._drawn("title", 0.3), "author": self._people(12)}
        item["issued"] = {"date-parts": [date]}
        if self._chance(0.6 if kind in ("report", "webpage") else 0.04):
            item["author"] = [{"literal": self._filled(_BODIES)}]
        if kind in ("book", "edited", "software", "webpage") and self._chance(0.6):
            item["title"] = self._short_title()
        if kind in ("book", "edited", "chapter", "report") or (
            kind == "paper-conference" and self._chance(0.6)
        ):
            item |= self._published()
        if kind == "article-journal":
            item |= self._article()
        elif kind == "book" and self._chance(0.25):
            item["edition"] = str(self._number(2, 9))
        elif kind == "edited":
            item |= {"type": "book", "editor": self._people(3)}
            del item["author"]
        elif kind == "chapter":
            item |= {"container-title": self._short_title(), "editor": self._people(3)}
            item["page"] = self._pages()
        elif kind == "paper-conference":
            item |= {"container-title": self._filled(_MEETINGS), "page": self._pages()}
        elif kind == "thesis":
            item |= {"genre": self._pick(_THESES), "publisher": self._filled(_SCHOOLS)}
            item["author"] = self._people(1)
        elif kind == "report":
            item["publisher"] = item["author"][0].get("literal") or self._filled(_BODIES)
            if self._chance(0.4):
                item |= {"genre": "Technical Report", "number": faker.bothify("??-%##").upper()}
        elif kind in ("dataset", "software") and self._chance(0.7):
            item |= {"publisher": self._filled(["Zenodo", "Dryad", "{name} Archive"])}
            item |= {"version": f"{self._number(1, 9)}.{self._number(0, 9)}"}
        elif kind == "preprint":
            number = f"arXiv:{self._number(10, 24)}0{self._number(1, 10)}.{faker.numerify('0####')}"
            named = self._pick(("arXiv preprint ", "")) + number
            item |= {"type": "article-journal", "container-title": named}
        if kind == "webpage" or self._chance(0.08):
            item |= {"URL": faker.uri(), "accessed": {"date-parts": [[2025, *date[1:], 3, 14][:3]]}}
        elif kind != "preprint" and self._chance(0.7 if kind in ("dataset", "software") else 0.3):
            item["DOI"] = faker.bothify("10.%###/???.%####-##").lower()
        return item
