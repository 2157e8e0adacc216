"""Patterns of what people type into a required field when they have no value for it."""

_WORD = (
    r"anon(ym\w*)?|unknown|unnamed|test(ing)?|dummy|sample|tb[acd]|redacted|withheld|deleted|x{2,}"
    r"|current|resident|occupant|householder|donor|customer|valued|user|(first|last|sur|no)? ?name"
)
_NAME = rf"(?i)^\W*((no|not|the|walk.?in)\W+)?(({_WORD})(\W+|$)(given|provided)?)+$"
_REPEATED = "|".join(rf"({digit}\W*){{7,}}" for digit in range(10))
_NUMBER = rf"^\W*(\+\d\d?\W*)?({_REPEATED}|0+|0?1\W*2\W*3\W*4\W*5\W*6\W*7\W*8\W*9\W*0?)\W*$"
_EMAIL = (
    r"(?i)^\s*(no|no[._-]?(e-?mail|mail|ne|reply|body|address)|n[./]?a|null|unknown|test|dummy"
    r"|fake|refused|declined|donotreply|e?mail|x{2,}|asdf)\d*@|@(no-?e?mail|none|unknown)\.\w+\s*$"
)
_DATE = r"^\W*(0+\W0+\W0+|(1900|0001)\W0?1\W0?1|0?1\W0?1\W1900|9999\W.*|.*\W9999)(\W.*|T.*)?$"
STAND_INS = {
    **dict.fromkeys(("given-name", "family-name", "full-name"), _NAME),
    **dict.fromkeys(("phone", "identifier", "national-id"), _NUMBER),
    **dict.fromkeys(("birth-date", "date", "entry-date"), _DATE),
    "email": _EMAIL,
    "address": r"(?i)^\W*(no (fixed )?(address|abode)|homeless|not (given|provided)|tb[acd])\W*$",
    "price": r"^\W*0([.,]0+)?\W*$",
}
# It is an organisation's own, but says nothing of which person is meant.
GENERAL_MAILBOX = (
    r"(?i)^\s*(info|office|contact|[ck]onta[ck]to?|admin|sales|support|hello|team|enquiries"
    r"|inquiries|reception|accounts|billing|service|hr)@"
)
