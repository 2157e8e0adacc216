"""Words that mean the same within a kind of column. An empty meaning drops the word."""


def _table(groups: str) -> dict[str, str]:
    """Each group is a word, or `-` for none, and then the words that stand for it."""
    rows = (group.split() for group in groups.split(","))
    return {word: usual.strip("-") for usual, *words in rows for word in words}


SEXES = _table(
    "m m male man men boy h homme hombre mannlich masculino masculin maschio mann mr herr sr,"
    "f f w v k female woman women girl femme mujer weiblich femenino feminino feminin femmina"
    " vrouw kvinna kvinde mrs ms miss frau mme sra,"
    "- u x unknown other dr prof"
)
STREETS = _table(
    "st street strasse str saint, rd road, ave avenue av avenida, ln lane, dr drive, ct court,"
    "blvd boulevard bd, pl place plaza, sq square, cres crescent, ter terrace, hwy highway,"
    "pkwy parkway, cir circle, cl close, gdns gardens, way way, rue rue, via via, calle calle,"
    "rua rua, ul ulica"
)
STREETS |= {short: short for short in STREETS.values()}
NUMERALS = _table(
    "1 i one first 1st, 2 ii two second 2nd, 3 iii three third 3rd, 4 iv four fourth 4th,"
    "5 five fifth 5th, 6 vi six sixth 6th, 7 vii seven seventh 7th, 8 viii eight eighth 8th,"
    "9 ix nine ninth 9th, 10 ten tenth 10th, 11 xi 11th, 12 xii 12th, 13 xiii, 14 xiv, 15 xv"
)
ADDRESSES = STREETS | _table(
    "n north, s south, e east, w west, fl floor, mt mount,- flat apartment apt unit suite ste no nr"
)
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"
)
_TENS = "twent thirt fort fift sixt sevent eight ninet".split()
ADDRESSES |= {word: str(number) for number, word in enumerate(_ORDINALS.split(), 1)}
# Cells are equal without their spaces, so "twenty first" becomes 21.
ADDRESSES |= {f"{stem}y": str(tens) for tens, stem in enumerate(_TENS, 2)}
ADDRESSES |= {f"{stem}ieth": f"{tens}0" for tens, stem in enumerate(_TENS, 2)}
# A lone letter is a label, as a number is, and no slip of another.
ADDRESSES |= {
    word: f"{one[0]} {other[0]}"
    for one in ("north", "south")
    for other in ("east", "west")
    for word in (one + other, one[0] + other[0])
}
TITLES = NUMERALS | _table("- the and amp, vol volume, pt part, disc disk cd")
FIRMS = NUMERALS | _table(
    "- the and und et amp, intl international, natl national, univ university, dept department,"
    "assn association assoc, bros brothers, mfg manufacturing, svcs services, st saint,"
    "ctr center centre, inst institute, grp group, holding holdings, labs laboratories"
)
# A generation is a numeral, which tells a father from his son.
PERSONS = _table(
    "- dr prof sir dame rev phd md esq, mr herr, ms mrs miss frau mme,"
    "1 sr snr senior, 2 jr jnr junior ii, 3 iii, 4 iv"
)
AUTHORS = _table("- and et al others anonymous various unknown")
MONTHS = _table(
    "jan january januar janvier enero gennaio janeiro januari,"
    "feb february februar fevrier febrero febbraio fevereiro februari,"
    "mar march marz mars marzo marco maart, apr april avril abril aprile,"
    "may mai mayo maggio maio mei, jun june juni juin junio giugno junho,"
    "jul july juli juillet julio luglio julho, aug august aout agosto augustus,"
    "sep sept september septembre septiembre settembre setembro,"
    "oct october oktober octobre octubre ottobre outubro,"
    "nov november novembre noviembre novembro, dec december dezember decembre diciembre dicembre"
    " dezembro"
)
_ORDER = list(dict.fromkeys(MONTHS.values()))
# Above any day, so that a month which was spelled out is known for one.
SPELLED_MONTH = 100
DATES = {
    word: str(SPELLED_MONTH + 1 + _ORDER.index(month))
    for word, month in (MONTHS | {month: month for month in _ORDER}).items()
} | _table("- de of")
