"""Gives invented items the names, titles and venues of another language."""

import re
from typing import NamedTuple

import numpy as np
from faker import Faker
from items import Item


class Language(NamedTuple):
    """Each text holds patterns, with | between them."""

    locale: str
    journals: str
    meetings: str
    presses: str
    schools: str
    thesis: str
    places: str = "{city}"


LANGUAGES = {
    "zh": Language(
        "zh_CN",
        "{city}大学学报|{words}学报|中国{words}|{words}研究|{words}杂志|{words}科学|{words}与{words}",
        "全国{words}学术会议论文集|中国{words}学会年会论文集",
        "{words}出版社|{city}大学出版社|{city}人民出版社|{words}书局|{words}印书馆",
        "{city}大学|{city}{words}学院",
        "博士学位论文",
    ),
    "ja": Language(
        "ja_JP",
        "{words}学会誌|日本{words}雑誌|{words}研究|{words}紀要|{words}学会論文誌",
        "{words}学会講演論文集|{words}シンポジウム予稿集",
        "{name}書店|{words}社|{name}出版|{name}書房",
        "{name}大学",
        "博士論文",
    ),
    "ru": Language(
        "ru_RU",
        "Вестник {words}|Вопросы {words}|Журнал {words}|Известия {words}|Успехи {words}",
        "Труды конференции {words}|Материалы международной конференции {words}",
        "Наука|Мир|Изд-во {name}|Высшая школа|{name}",
        "Университет {city}",
        "дис. канд. наук",
        "\u041c.|\u041c.|СПб.|Л.|{city}",
    ),
    "de": Language(
        "de_DE",
        "Zeitschrift für {words}|Archiv für {words}|Jahrbuch für {words}|Beiträge zur {words}",
        "Tagungsband {words}|Akten des Kongresses {words}",
        "{name} Verlag|{name}|Verlag {name} & {name}",
        "Universität {city}|Technische Hochschule {city}",
        "Dissertation",
    ),
    "fr": Language(
        "fr_FR",
        "Revue de {words}|Cahiers de {words}|Annales de {words}|Bulletin de la Société de {words}",
        "Actes du colloque {words}|Actes des journées {words}",
        "Éditions {name}|Presses universitaires de {city}|{name}",
        "Université de {city}",
        "Thèse de doctorat",
    ),
    "es": Language(
        "es_ES",
        "Revista de {words}|Cuadernos de {words}|Anales de {words}|Boletín de {words}",
        "Actas del Congreso de {words}",
        "Editorial {name}|Ediciones {name}|{name}",
        "Universidad de {city}",
        "Tesis doctoral",
    ),
    "pt": Language(
        "pt_BR",
        "Revista Brasileira de {words}|Cadernos de {words}|Estudos de {words}",
        "Anais do Congresso de {words}",
        "Editora {name}|{name}",
        "Universidade Federal de {city}",
        "Tese (Doutorado)",
    ),
    "it": Language(
        "it_IT",
        "Rivista di {words}|Quaderni di {words}|Studi di {words}|Annali di {words}",
        "Atti del convegno {words}",
        "{name} Editore|Edizioni {name}|{name}",
        "Università di {city}",
        "Tesi di dottorato",
    ),
}
_UNSPACED = ("zh", "ja")


class Translator:
    def __init__(self, code: str, seed: int) -> None:
        self.language, self.rng = LANGUAGES[code], np.random.default_rng(seed)
        self.faker, self.space = Faker(self.language.locale), " " * (code not in _UNSPACED)
        self.faker.seed_instance(seed)

    def _words(self, least: int, most: int) -> str:
        text = self.space.join(self.faker.words(int(self.rng.integers(least, most + 1))))
        return text[0].upper() + text[1:]

    def _filled(self, patterns: str) -> str:
        makers = {"words": lambda: self._words(1, 2), "name": self.faker.last_name}
        pattern = str(self.rng.choice(patterns.split("|")))
        return re.sub(r"\{(\w+)\}", lambda found: makers.get(found[1], self._city)(), pattern)

    def _city(self) -> str:
        return re.sub(r"^\w+\. ", "", self.faker.city())

    def _person(self) -> Item:
        family, given = self.faker.last_name(), self.faker.first_name()
        return {"family": family, "given": given} if self.space else {"family": family + given}

    def romanised(self, item: Item) -> Item:
        """Chinese authors of works in English spell out their given names."""
        if "author" not in item or not hasattr(self.faker, "last_romanized_name"):
            return item
        family, given = self.faker.last_romanized_name, self.faker.first_romanized_name
        names = (f"{given()}{self.rng.choice(['-', ''])}{given().lower()}" for _ in item["author"])
        return item | {"author": [{"family": family(), "given": each} for each in names]}

    def translated(self, item: Item) -> Item:
        language, kind = self.language, item["type"]
        if "arXiv:" in item.get("container-title", ""):
            return item
        venue = {"article-journal": language.journals, "paper-conference": language.meetings}
        own: Item = {
            "title": self._words(3, 10),
            "container-title": self._filled(venue[kind]) if kind in venue else self._words(2, 5),
            "publisher": self._filled(language.schools if kind == "thesis" else language.presses),
            "publisher-place": self._filled(language.places),
        }
        own |= {"genre": language.thesis} if kind == "thesis" else {}
        own |= {role: [self._person() for _ in item.get(role, [])] for role in ("author", "editor")}
        return {k: own.get(k, v) for k, v in item.items() if k != "container-title-short"}
