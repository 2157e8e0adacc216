"""The shipped model on the styles that people paste, however they are spaced."""

import re

import numpy as np
import pytest

import saltus
from saltus_citations.examples import citations
from saltus_citations.identifiers import identifiers, named
from saltus_citations.pieces import cut
from saltus_citations.spacing import respaced
from saltus_formats import read_strings

COLUMNS = ("author", "title", "journal", "year", "volume", "pages")
STYLES = {
    "T. Abara and U. Lund, Phys. Rev. D 58, 104012 (1998), gr-qc/9801077.": (
        "Abara, T. and Lund, U.||Phys. Rev. D|1998|58|104012"
    ),
    "J. Grant, Nucl. Phys. B612 (2013) 33-58 [arXiv:1302.4417].": (
        "Grant, J.||Nucl. Phys. B|2013|612|33-58"
    ),
    "E. Joshi, JHEP 1708, 021 (2017), 1703.01928.": "Joshi, E.||JHEP|2017|1708|021",
    'A. Fox, "Moss on old walls," Ann. Bot., vol. 12, no. 3, pp. 5-19, 1987.': (
        "Fox, A.|Moss on old walls|Ann. Bot|1987|12|5-19"
    ),
    "Haddad R, Fujita K. Gait after repair. J Clin Rehabil. 2009;41(2):88-94. ISSN 2011-2019.": (
        "Haddad, R. and Fujita, K.|Gait after repair|J Clin Rehabil|2009|41|88-94"
    ),
    "Castillo, Maria. The Salt Trade of the Adriatic. Oxford: Clarendon Press, 1974.": (
        "Castillo, Maria|The Salt Trade of the Adriatic||1974||"
    ),
    "Brandt, Uta: Zünfte und Märkte im Mittelalter, in: Zeitschrift für Geschichte 31 (1995), "
    "S. 201-230.": (
        "Brandt, Uta|Zünfte und Märkte im Mittelalter|Zeitschrift für Geschichte|1995|31|201-230"
    ),
    "DUBOIS Anne, « Les foires de Champagne », Revue du Nord, t. 64, 1982, p. 45-67.": (
        "DUBOIS, Anne|Les foires de Champagne|Revue du Nord|1982|64|45-67"
    ),
    "Иванов И. П. Рост лишайников на севере // Вопросы ботаники. 2004. Т. 12, № 3. С. 45-52.": (  # noqa: RUF001
        "Иванов, И. П.|Рост лишайников на севере|Вопросы ботаники|2004|12|45-52"
    ),
    "周明远, 林若溪. 高原湖泊的水位变化[J]. 地理科学, 2016, 36(4): 512-519.": (
        "周明远 and 林若溪|高原湖泊的水位变化|地理科学|2016|36|512-519"
    ),
    "吴清和．明代漕运史［M］．北京：远山出版社，2008．": "吴清和|明代漕运史||2008||",  # noqa: RUF001
}
DAMAGES = {
    "as typed": lambda text: text,
    "moved": lambda text: re.sub(r"([.,:;]) ", r" \1", text).replace(" (", "( "),
    "lost": lambda text: re.sub(r"(?<=[,:;)]) |(?<=\D\.) | (?=[(\[])", "", text),
    "added": lambda text: re.sub(r"([,:;()-]|\.(?= |$))", r" \1 ", text),
}


@pytest.fixture(scope="module")
def read():
    texts = [damage(text) for damage in DAMAGES.values() for text in STYLES]
    answer = saltus.run("citations", texts, fields_only=True).answer
    rows = (dict(zip(answer.columns, row, strict=True)) for row in answer.rows)
    return dict(zip(texts, rows, strict=True))


@pytest.mark.parametrize("damage", DAMAGES)
def test_each_style_is_read_wherever_its_spaces_stand(read, damage):
    found = {text: read[DAMAGES[damage](text)] for text in STYLES}
    assert {text: "|".join(row[c] for c in COLUMNS) for text, row in found.items()} == STYLES


def test_the_chinese_styles_letter_gives_the_type(read):
    assert [read[text]["type"] for text in list(STYLES)[-2:]] == ["article", "book"]


def test_the_text_is_kept_and_its_identifiers_have_fields_of_their_own(read):
    assert all(
        row["text"] == " ".join(text.split()) for text, row in read.items() if text.isascii()
    )
    for damage in DAMAGES.values():
        rows = [read[damage(text)] for text in STYLES]
        assert [row["eprint"] for row in rows[:3]] == ["gr-qc/9801077", "1302.4417", "1703.01928"]
        assert rows[4]["issn"] == "2011-2019"


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("doi :10 .5555 /j.moss.2011.03. 017.", {"doi": "10.5555/j.moss.2011.03.017"}),
        ("doi:10.5555/moss17(2011).", {"doi": "10.5555/moss17"}),
        ("doi:10.5555/moss17. 2011.", {"doi": "10.5555/moss17"}),
        ("doi:10.5555/a7,arXiv :1002 .2581v2", {"doi": "10.5555/a7", "arxiv": "1002.2581"}),
        ("(http: //example.org/a_(b)). Accessed", {"url": "http://example.org/a_(b)"}),
        ("ISBN 978-0-19-852663-6, 1999", {"isbn": "978-0-19-852663-6"}),
        ("Nature, 2005. 12345-12350. Science 1999. 1402.", {}),
    ],
)
def test_an_identifier_ends_where_the_reference_goes_on(text, wanted):
    assert named(identifiers(text)) == wanted


@pytest.mark.parametrize(
    "text",
    [
        "Fox A.B., McDonald E. Pre- and post-war uses of 1,25-D3 in ASP.NET, e.g. poly(A).",
        "O'Neil's \"ImageNet\" - a view: Node.js 3.5 in the U.S.A. http://example.org/a,b/c?d=1",
    ],
)
def test_well_typed_text_keeps_its_spaces(text):
    assert respaced(text) == text


def test_pieces_hold_every_character_of_any_text():
    rng, parts = (
        np.random.default_rng(0),
        [*".,;:()[]\"'-/ &é李\u0301", "A", "ab", "12", "doi:10.5555/"],
    )
    for _ in range(500):
        tokens = "".join(rng.choice(parts, rng.integers(12))).split()
        own = cut(tokens)
        assert "".join(own.pieces).replace(" ", "") == "".join(tokens)
        assert all(own.words()) and len(own.of_tokens(own.pieces)) == len(tokens)


def test_a_model_trained_on_pieces_labels_the_tokens_that_it_is_given(tmp_path):
    data = [each | {"cluster": ""} for each in citations(40, np.random.default_rng(0))]
    model = saltus.train("citations", data, pieces=True, samples=5000)
    assert model.settings["segmentation.features"] == 2
    text = "U.Lund.Sparse kernel trees.Annals of Learning,pp.3-14,2001."
    saltus.run(model, [text]).write(tmp_path / "out.jsonl")
    (record,) = read_strings(tmp_path / "out.jsonl")
    assert record.tokens == text.split()
    assert record.labels == ["author", "title", "title", "journal", "journal"]
    assert record.extra["fields"]["journal"] == "Annals of Learning"
