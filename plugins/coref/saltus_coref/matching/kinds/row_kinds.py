"""What a row can be, and which of its columns may then differ between two records of it."""

from typing import NamedTuple

from saltus_coref.matching.kinds.catalogue import Role

_CONTACTS = frozenset({Role.ADDRESS, Role.EMAIL, Role.PHONE})
_NUMBERS = frozenset({Role.IDENTIFIER, Role.CODE, Role.DATE, Role.MEASURE})
_NAMES = frozenset({Role.PRODUCT, Role.NAME, Role.TITLE, Role.TEXT})


Columns = frozenset[Role | str]  # by their roles, or their kinds
_OCCASION: Columns = frozenset({"date", "national-id", Role.MEASURE, Role.PRODUCT})


class RowKind(NamedTuple):
    """A column tells rows apart, unless this or the table's own duplicates let it differ."""

    plural: str
    changes: Columns = frozenset()  # these may always differ
    anchors: Columns = frozenset()  # with one of these to go by, so may the others
    guarded: Columns = _OCCASION  # but not these
    fixed: Columns = frozenset()  # nor these, even if the user names the kind
    identifying: Columns = frozenset()  # these never may, however messy the table is


ROW_KINDS = {
    "person": RowKind("persons", _CONTACTS | {Role.UNIT, Role.POSTCODE, Role.PLACE}, _CONTACTS),
    "organisation": RowKind(
        "organisations",
        changes=frozenset({Role.EMAIL, Role.PHONE}),
        anchors=_CONTACTS,
        guarded=frozenset({*_OCCASION, Role.NAME, "number", "year"}),
    ),
    "place": RowKind("places", fixed=frozenset({Role.ADDRESS, Role.UNIT})),
    "product": RowKind(
        "products",
        changes=frozenset({"price"}),
        anchors=frozenset({Role.IDENTIFIER}),
        fixed=_NAMES | {Role.IDENTIFIER, Role.MODEL},
    ),
    "work": RowKind(
        "works",
        changes=frozenset({Role.CATEGORY, Role.DESCRIPTION}),
        anchors=frozenset({Role.PAGES, Role.VOLUME, Role.DOI}),
        guarded=frozenset(),
    ),
    "thing": RowKind("named things", fixed=_NAMES),
    "unit": RowKind("single units", identifying=frozenset({Role.IDENTIFIER, Role.CODE})),
    "event": RowKind("events", identifying=_NUMBERS),
    "observation": RowKind("observations", identifying=_NUMBERS),
}
BY_NAMING = {
    Role.GIVEN: "person",
    Role.PERSON: "person",
    Role.PRODUCT: "product",
    Role.TITLE: "work",
    Role.ADDRESS: "place",
}
