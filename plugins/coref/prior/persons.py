"""Invented people, in households, and lists of addresses."""

import random

from theme import Places, Theme, Values, shortened_address
from vocabulary import Words, digits, real_words

from saltus_coref.matching.kinds.lexicon import word_lists

NICKNAMES: dict[str, list[str]] = {}
for _name, _short in word_lists()["nicknames"]:
    NICKNAMES.setdefault(_name, []).append(_short)
NAMES = (["first_name", "surname"],) * 5 + (["name"],) * 2 + (["name", "first_name", "surname"],)
BIRTHS: tuple[list[str], ...] = (["dob"],) * 5 + (
    ["birth year", "birth month", "birth day"],
    ["birth year"],
    [],
    [],
    [],
)
HOMES: tuple[list[str], ...] = (["address"],) * 4 + (["street", "house number"], [], [])


class People(Theme):
    worded = ("name", "address", "street", "occupation")

    def __init__(self, rng: random.Random) -> None:
        super().__init__(rng)
        size, self.places = rng.choice((40, 100, 600, 2000)), Places(self)
        self.given = {
            sex: real_words(rng, self.locale, f"first_name_{sex}", size, rng.choice((4, 20)))
            for sex in ("female", "male")
        }
        self.family = real_words(rng, self.locale, "last_name", rng.choice((100, 3000, 30_000)), 10)
        self.job, self.host, self.firm = Words(rng, 200, 2), Words(rng, 30, 1), Words(rng, 900, 9)
        self.years = rng.choice(((1935, 2010), (1935, 2010), (2008, 2018), (1700, 1900)))
        more = "city zip phone email gender", "state ssn occupation company created"
        self.columns = [*rng.choice(NAMES), *rng.choice(BIRTHS), *rng.choice(HOMES)]
        self.columns += self.some(more[0], rng.choice((0.1, 0.5, 0.8))) + self.some(more[1], 0.2)

    def entity(self) -> Values:
        return self._person(self.family(), self.places.new())

    def _person(self, family: str, home: Values, like: Values | None = None) -> Values:
        rng, sex = self.rng, self.rng.choice(("female", "male"))
        born = f"{rng.randint(*self.years)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
        own = {"first_name": self.given[sex](), "surname": family, "gender": sex, "dob": born}
        own |= {"ssn": digits(rng, 9), "occupation": self.job(), "company": self.firm(2)}
        own |= like or {}
        own["middle"] = self.given[sex]() if self.habit("middle", -1, 0, 0, 0.3, 0.8) else ""
        if self.habit("mobile", -1, 0, 0.5, 1):
            own["phone"] = f"07{digits(rng, 9)}"
        return home | own | {"email": self._email(own)}

    def _email(self, person: Values) -> str:
        first = person["first_name"][: self.rng.choice((0, 1, 9, 9))] + self.rng.choice((".", ""))
        number = self.rng.choice(("", digits(self.rng, 2)))
        return f"{first}{person['surname']}{number}@{self.host()}.com".replace(" ", "")

    def relative(self, of: Values) -> Values:
        if self.habit("neighbours", -1, 0.1, 0.2, 0.5):
            namesake = {key: of[key] for key in ("first_name", "gender")} if self.maybe(0.3) else {}
            return self._person(self.family(), self.places.nearby(of), namesake)
        person = self._person(of["surname"] if self.maybe(0.85) else self.family(), of)
        if self.habit("shared email", -1, 0, 0.05, 0.3):
            person["email"] = of["email"]
        if self.habit("twin", -1, 0.02, 0.05, 0.3):
            person |= {"dob": of["dob"], "ssn": str(int(of["ssn"]) + self.rng.choice((1, 9731)))}
        elif self.maybe(0.04):
            year = int(of["dob"][:4]) + self.rng.randint(20, 40)
            person |= {"first_name": of["first_name"], "gender": of["gender"]}
            person |= {"dob": f"{year}{person['dob'][4:]}", "surname": f"{of['surname']} Jr"}
            person["surname"] = of["surname"] if self.maybe(0.5) else person["surname"]
        return person

    def record(self, entity: Values, source: int) -> Values:
        rng, row = self.rng, dict(entity)
        if self.habit("moved", -1, 0, 0.02, 0.1, 0.2):
            row |= self.places.new()
            row["phone"] = entity["phone"] if self.maybe(0.5) else row["phone"]
        if entity["gender"] == "female" and self.habit("married", -1, 0, 0.02, 0.06):
            row["surname"] = rng.choice(("", f"{entity['surname']}-")) + self.family()
        if self.habit("nickname", source, 0, 0.05, 0.3):
            row["first_name"] = rng.choice(
                NICKNAMES.get(row["first_name"].lower(), [row["first_name"]])
            )
        if "dob" in self.columns and self.habit("other name", -1, 0, 0, 0, 0.03, 0.15):
            row["first_name"] = row["middle"] or rng.choice((self.job(), row["surname"]))
        if "dob" in self.columns and self.habit("next door", -1, 0, 0, 0, 0.2):
            row["zip"] = row["zip"][:-2] + digits(rng, 2)
        if self.habit("initial", source, 0, 0, 0.05, 0.2):
            row["first_name"] = row["first_name"][0]
        if self.habit("email", -1, 0, 0.05, 0.3):
            row["email"] = self._email(entity)
        if self.habit("job", -1, 0.02, 0.3):
            row |= {"occupation": self.job(), "company": self.firm(2)}
        if self.habit("short", source, 0, 0.3, 1):
            row["address"] = shortened_address(row["address"])
        year, month, day = row["dob"].split("-")
        if self.habit("swapped date", source, 0, 0, 0.05, 0.2):
            month, day = rng.choice(((day, month), ("01", "01")))
        given = f"{row['first_name']} {row['middle'][: rng.choice((0, 1, 20))]}".strip()
        if self.habit("swapped names", source, 0, 0, 0.03):
            row["first_name"], row["surname"] = row["surname"], row["first_name"]
        backwards = self.habit("backwards", source, 0, 0, 0.1, 1)
        row["name"] = f"{row['surname']}, {given}" if backwards else f"{given} {row['surname']}"
        row["created"] = (
            f"{rng.randint(2019, 2024)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
        )
        parts = {"birth year": year, "birth month": month, "birth day": day}
        return row | parts | {"dob": f"{year}-{month}-{day}"}


class Colleagues(People):
    """Relatives work in one office, and may give its phone and mailbox as their own."""

    related = (0.5, 0.8, 0.9)

    def __init__(self, rng: random.Random) -> None:
        super().__init__(rng)
        self.columns = [*rng.choice(NAMES), "company", *self.some("email phone address", 0.8)]
        self.columns += self.some("city occupation", 0.3)

    def relative(self, of: Values) -> Values:
        person = self._person(self.family(), of, {"company": of["company"]})
        if self.habit("general mailbox", -1, 0, 0.3, 1):
            of["email"] = person["email"] = f"info@{of['company'].split()[0]}.com"
        return person


class Addresses(Theme):
    related = (0.1, 0.4, 0.8)

    def __init__(self, rng: random.Random) -> None:
        super().__init__(rng)
        self.places = Places(self)
        self.columns = [*rng.choice((["address"], ["address"], ["street", "house number", "flat"]))]
        self.columns += self.some("city zip", 0.8) + self.some("state", 0.3)

    def entity(self) -> Values:
        return self.places.new()

    def relative(self, of: Values) -> Values:
        return self.places.nearby(of)

    def record(self, entity: Values, source: int) -> Values:
        short = self.habit("short", source, 0.1, 0.5)
        return entity | {"address": shortened_address(entity["address"])} if short else entity
