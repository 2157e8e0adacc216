"""Gathers the word lists that the kinds of column use.

    python plugins/coref/prior/lexicon.py OUTPUT

Names are from Faker (MIT), nicknames from nicknames (Apache-2.0), legal forms from cleanco (MIT),
and units from Pint (BSD).
"""

import gzip
import importlib
import json
import pkgutil
import re
import sys
import unicodedata
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import faker.providers.person
import pint
from cleanco import termdata
from nicknames import NickNamer

LANGUAGES = "cs da de en es et fi fr ga hr hu is it lt lv nl no pl pt ro sk sl sv tr".split()
COUNTRIES = {"uk", "nl"}  # legal forms somewhere, but mostly they name a subsidiary
SPELLED_OUT = "aktiengesellschaft aktiebolag compagnie cie corpn mbh pty pvt se sdn kk".split()
METRIC = "milliliter centiliter deciliter liter milligram gram kilogram millimeter centimeter meter"
IMPERIAL = "ounce pound fluid_ounce gallon quart"
BASE_UNITS = ("ml", "g", "mm", "GB")


def units() -> dict[str, tuple[float, str, int]]:
    """Return each spelling's factor, base unit, and the digits that a label would give of it."""
    registry: Any = pint.UnitRegistry()
    found: dict[str, tuple[float, str, int]] = {}
    for name in f"{METRIC} gigabyte terabyte {IMPERIAL}".split():
        one = registry.Quantity(1, name)
        base = next(each for each in BASE_UNITS if one.is_compatible_with(each))
        own = one.m_as(base), base.lower(), 3 if name in IMPERIAL else 9
        spelled = {name.replace("_", " "), re.sub("ter$", "tre", name).replace("_", " ")}
        found |= dict.fromkeys([registry.get_symbol(name).lower(), *spelled], own)
        found |= dict.fromkeys([f"{each}s" for each in spelled], own)
    return dict(
        sorted((found | {"fl oz": found["floz"], "lbs": found["lb"], "ltr": found["l"]}).items())
    )


def plain(words: Iterable[str]) -> set[str]:
    """Keep the single words in Latin letters, without case or accents."""
    bare = (re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", w.lower())) for w in words)
    return {word for word in bare if re.fullmatch("[a-z]{2,}", word)}


def names(attribute: str) -> set[str]:
    found: set[str] = set()
    for locale in pkgutil.iter_modules(faker.providers.person.__path__):
        if locale.name[:2] in LANGUAGES:
            provider = importlib.import_module(f"faker.providers.person.{locale.name}").Provider
            listed = getattr(provider, attribute, ())
            found |= plain(listed if isinstance(listed, Iterable) else ())
    return found


def gather() -> dict[str, object]:
    female, male = names("first_names_female"), names("first_names_male")
    groups = [*termdata.terms_by_type.values(), *termdata.terms_by_country.values()]
    forms = plain(re.sub(r"[./ ]", "", term) for terms in groups for term in terms)
    lookup = NickNamer().nickname_lookup
    return {
        "packages": {name: version(name) for name in ("faker", "nicknames", "cleanco", "pint")},
        "female": sorted(female),
        "male": sorted(male),
        "family": sorted(names("last_names")),
        "nicknames": sorted([a, b] for a in plain(lookup) for b in plain(lookup.get(a, ()))),
        "legal forms": sorted(forms - COUNTRIES | set(SPELLED_OUT)),
        "units": units(),
    }


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    Path(sys.argv[1]).write_bytes(gzip.compress(json.dumps(gather()).encode(), mtime=0))
