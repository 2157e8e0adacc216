"""What a row can be, and which of its columns may then differ between two records of it."""

from typing import NamedTuple

from saltus_coref.matching.kinds.catalogue import Role

_CONTACTS = frozenset({Role.ADDRESS, Role.EMAIL, Role.PHONE})
_NUMBERS = frozenset({Role.IDENTIFIER, Role.CODE, Role.DATE, Role.MEASURE})
_NAMES = frozenset({Role.PRODUCT, Role.NAME, Role.TITLE, Role.TEXT})


class RowKind(NamedTuple):
    """A column tells rows apart, unless this or the table's own duplicates let it differ."""

    plural: str
    changes: frozenset[Role | str] = frozenset()  # these roles and kinds may always differ
    anchors: frozenset[Role] = frozenset()  # with one of these to go by, so may the others
    fixed: frozenset[Role] = frozenset()  # but not these
    identifying: frozenset[Role] = frozenset()  # these never may, however messy the table is


ROW_KINDS = {
    "person": RowKind("persons", _CONTACTS | {Role.UNIT, Role.POSTCODE, Role.PLACE}, _CONTACTS),
    "organisation": RowKind("organisations", frozenset({Role.EMAIL, Role.PHONE}), _CONTACTS),
    "place": RowKind("places", fixed=frozenset({Role.ADDRESS, Role.UNIT})),
    "product": RowKind(
        "products",
        frozenset({"price"}),
        anchors=frozenset({Role.IDENTIFIER}),
        fixed=_NAMES | {Role.IDENTIFIER, Role.MODEL},
    ),
    "work": RowKind(
        "works",
        frozenset({Role.CATEGORY, Role.DESCRIPTION}),
        frozenset({Role.PAGES, Role.VOLUME, Role.DOI}),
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
