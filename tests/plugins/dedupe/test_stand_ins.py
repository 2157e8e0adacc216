"""Dummy values, and those that many entities share, are no evidence."""

import numpy as np
import pyarrow as pa
import pytest

from people import word
from saltus_coref import dedupe
from saltus_coref.matching.kinds.normal_forms import normalised
from saltus_coref.matching.records.describing import describe
from saltus_coref.matching.records.prepared import prepare
from saltus_formats import as_table


def form(cell, kind, all_scripts=False):
    return normalised(pa.array([cell]), kind, all_scripts).cell(0, 0).replace(b" ", b"")


@pytest.mark.parametrize(
    ("kind", "dummies", "values"),
    [
        ("full-name", ["Anonymous Donor", "No name given", "TEST TEST"], ["Tess Nameth", "No Yun"]),
        ("phone", ["999-999-9999", "+1 (000) 000 0000", "0123456789"], ["020 7999 9999"]),
        ("email", ["none@none.com", "no.email@firm.org"], ["nora@firm.org", "testa@firm.org"]),
        ("national-id", ["000-00-0000", "123-45-6789"], ["123-45-6780"]),
        ("birth-date", ["1900-01-01", "0000-00-00", "31/12/9999"], ["1900-01-10", "1970-01-01"]),
    ],
)
def test_a_stand_in_is_a_blank(kind, dummies, values):
    assert not any(form(each, kind) for each in dummies)
    assert all(form(each, kind) for each in values)


@pytest.mark.parametrize(
    ("kind", "one", "same", "other"),
    [
        ("full-name", "Ольга Жукова", "Olga Zhukova", "Ольга Зукова"),
        ("full-name", "Νίκος Δήμας", "Nikos Dimas", "Νίκη Δήμας"),
        ("full-name", "علي أحمد", "علی احمد", "علي حمد"),
        ("full-name", "张伟", "张伟", "章伟"),
        ("phone", "۰۹۱۲۳۴۵۶۷۸۰", "09123456780", "09123456781"),
        ("birth-date", "१९८४-०३-०९", "9 March 1984", "1984-03-19"),
        ("organisation", "株式会社青葉電機", "青葉電機㈱", "青葉電気"),
        ("organisation", "华光科技有限公司", "华光科技", "华光科学"),
        ("organisation", "(주)한빛", "한빛 주식회사", "한별"),
        ("product", "Oat milk 1,5 L", "Oat milk 1500ml", "Oat milk 150 ml"),
        ("product", "Rice 1 lb", "Rice 16oz", "Rice 1 kg"),
        ("product", "Cola 6x0.33l", "Cola 6x33cl", "Cola 4x33cl"),
        ("product", "Fona S9+", "Fona S9 Plus", "Fona S9"),
        ("address", "4 NE Ninth Ave", "4 Northeast 9TH Avenue", "4 NW Ninth Ave"),
        ("address", "8 Twenty-First St", "8 21st Street", "8 Twentieth St"),
        ("amount", "-1,200.50", "(1200.5)", "1200.50"),
        ("number", "3.10", " 3.10", "3.1"),
        ("category", "A+", "a+", "A-"),
        ("date", "2024-03-05 09:30", "5 March 2024, 09:30", "2024-03-05 00:00"),
        ("suffix", "Jr.", "junior", "Sr"),
    ],
)
def test_forms_that_count_and_forms_that_do_not(kind, one, same, other):
    assert form(one, kind) == form(same, kind) != form(other, kind)


def test_chinese_meets_its_romanisation_only_in_a_column_that_has_both():
    rows = [{"name": name, "born": "1980-02-03"} for name in ("王小明", "Wang Xiaoming", "李娜")]
    assert [row["entity"] for row in dedupe(rows)] == [0, 0, 1]
    rows = [{"name": name, "city": "北京"} for name in ("张伟", "章薇", "李娜")]
    assert [row["entity"] for row in dedupe(rows)] == [0, 1, 2]


def test_a_switchboard_is_blank_and_a_persons_own_number_is_not():
    rng = np.random.default_rng(0)
    names = "Anna Boris Clara David Edith Frank".split()
    rows = [{"first name": n, "last name": word(rng, 3), "phone": "020 7946 0100"} for n in names]
    rows += [
        {"first name": "Greta", "last name": f"Lin{e}", "phone": "020 7946 0555"} for e in "abcdef"
    ]
    table = as_table(rows)
    texts = prepare(table, describe(table, table.columns), None, 1).texts
    assert [bool(texts.cell(at, 2)) for at in range(12)] == [False] * 6 + [True] * 6


@pytest.mark.parametrize(
    "blank", ["ask RECEPTION ", "email=ask reception", {"email": "ask reception"}]
)
def test_the_user_can_name_a_blank_and_the_model_keeps_it(blank, folder):
    rows = folder.rows("customers.csv")
    typed = [
        row | {"email": "Ask reception" if at % 2 else f"c{at}@x.org"}
        for at, row in enumerate(rows)
    ]
    empty = [row | {"email": row["email"] * ("@" in row["email"])} for row in typed]
    flags = {"id": "id", "kind": "email=email"}
    expected = [(e["entity"], e["confidence"]) for e in dedupe(empty, **flags)]
    for more in ({"blank": blank, "save_model": "m"}, {"model": "m"}):
        found = dedupe(typed, **flags, **more)
        assert [(e["entity"], e["confidence"]) for e in found] == expected
        assert found[1]["email"] == "Ask reception"
