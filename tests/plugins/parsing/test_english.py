"""The shipped parser, on text as people write it."""

import pickle
import shutil
import unicodedata
from pathlib import Path
from xml.etree import ElementTree

import nltk
import pytest
import spacy

import saltus
from saltus_parsing import Constituent

SENTENCE = "The old dog chased a cat."
PARSED = "(S (NP (DT The) (JJ old) (NN dog)) (VP (VBD chased) (NP (DT a) (NN cat))) (. .))"


@pytest.fixture(scope="module")
def english():
    return saltus.shipped_model("parsing")


def test_it_needs_no_model_and_is_small(cli, tmp_path):
    (tmp_path / "in.txt").write_text(f"{SENTENCE} It\nran off.\n")
    assert cli(f"parsing run {tmp_path}/in.txt --split-sentences -o {tmp_path}/out.mrg")[0] == 0
    first, second = (tmp_path / "out.mrg").read_text().splitlines()
    assert first == f"(ROOT {PARSED})" and nltk.Tree.fromstring(second).leaves()[0] == "It"
    domain = next(each.part for each in saltus.installed() if each.name == "parsing")
    assert domain.shipped_model.stat().st_size <= 10**7


@pytest.mark.parametrize(
    "marked",
    [
        "Dr. Fox met J. R. Lund at 5 p.m. on Friday. |They talked.",
        "She said, \u201cGo home.\u201d |He didn\u2019t. |\u201cWhy?\u201d she asked.",
        "We moved to the U.S. |It was cold. |The U.S. Senate met.",
        "See Fig. 2 and No. 5 (cf. Lund). |It costs $3.50!",
        "A heading\n\n|A line that is\nwrapped. |Great! \U0001f600 |Go to https://a.org/b.c?d=1.",
        "He lives at no. 5 now. |See fig. 3 and vol. II, p. 7. |She said no. |Then she left.",
        "\u00bbGo home.\u00ab |He went. |\u00bbWhy?\u00ab she asked. |\u201eNow.\u201c |Fine.",
        "\u00ab Go home. \u00bb |He went. |\u00ab Why? \u00bb |Nobody knew.",
        "Do this:\n|1. Boil it.\n|2. Eat it",
    ],
)
def test_running_text_is_split_into_sentences(english, marked):
    text = marked.replace("|", "")
    trees = saltus.run(english, [text], split_sentences=True).answer
    assert [text[slice(*each.offsets)] for each in trees] == [s.strip() for s in marked.split("|")]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "It\u2019s \u201cfine\u201d\u2014isn\u2019t it?",
            "It \u2019s \u201c fine \u201d \u2014 is n\u2019t it ?",
        ),
        (
            "(See https://a.org/x--y_(z), or a-b@c.org.)",
            "( See https://a.org/x--y_(z) , or a-b@c.org . )",
        ),
        (
            "Nice\U0001f44d\U0001f3fd\U0001f1f3\U0001f1f4!",
            "Nice \U0001f44d\U0001f3fd \U0001f1f3\U0001f1f4 !",
        ),
        ("See no. 5 (fig. S2). No.", "See no. 5 ( fig. S2 ) . No ."),
        ("  From 1990\u20132000 -LRB- ", "From 1990 \u2013 2000 -LRB-"),
    ],
)
def test_each_leaf_knows_its_place_in_the_text(english, text, words):
    (tree,) = saltus.run(english, [text]).answer
    assert [text[slice(*each.offsets)] for each in tree.leaves()] == words.split()


def test_typographic_marks_parse_as_the_treebanks_own_do(english):
    text = "It's Al's, and he didn't say \u201cno\u201d."
    plain, curly = saltus.run(english, [text, text.replace("'", "\u2019")]).answer
    assert [each.label for each in plain.subtrees()] == [each.label for each in curly.subtrees()]
    assert [each.label for each in curly.leaves()[-4::2]] == ["``", "''"]


@pytest.mark.parametrize("marks", ["\u00bb\u00ab", "\u00ab\u00bb"])
def test_angled_quotes_open_and_close_either_way_round(english, marks):
    text = 'She called it "a good dog" again.'
    angled = text.replace('"', marks[0], 1).replace('"', marks[1])
    plain, found = saltus.run(english, [text, angled]).answer
    assert [each.label for each in found.subtrees()] == [each.label for each in plain.subtrees()]
    assert [each.label for each in found.leaves()[3::4]] == ["``", "''"]


@pytest.mark.parametrize("times", [3, 40])
def test_a_long_line_gives_the_trees_of_its_sentences(english, times, caplog):
    sentences = [SENTENCE, '"Is Dr. Fox at home?"', "Nobody knew (or cared)."] * times
    line, *alone = saltus.run(english, [text := " ".join(sentences), *sentences]).answer
    assert list(map(str, line.children)) == [str(each.children[0]) for each in alone]
    assert [text[slice(*each.offsets)] for each in line.children] == sentences
    assert line.children[-1].score == pytest.approx(alone[-1].children[0].score, abs=1e-4)
    assert "flat" not in caplog.text


@pytest.mark.parametrize(
    ("text", "root", "verb"),
    [
        ("The phone rang.", "S", "rang"),
        ("The old dog slept.", "S", "slept"),
        ("Wash your hands.", "S", "Wash"),
        ("Did you eat?", "SQ", "eat"),
        ("Who knocked?", "SBARQ", "knocked"),
    ],
)
def test_a_short_sentence_is_no_noun_phrase(english, text, root, verb):
    (tree,) = saltus.run(english, [text]).answer
    assert [each.label for each in tree.children] == [root]
    assert verb in [each.word for each in tree.leaves() if each.label.startswith("VB")]


def test_accents_that_are_saved_apart_change_nothing(english):
    text = "Zo\u00eb L\u00f4v\u00f4 met her fianc\u00e9 at the caf\u00e9."
    joined, apart = (
        [(e.label, e.score) for e in saltus.run(english, [each]).answer[0].subtrees()]
        for each in (text, unicodedata.normalize("NFD", text))
    )
    assert joined == apart


def test_a_tree_has_spans_and_scores_and_converts(english):
    empty, tree, odd = saltus.run(english, ["", SENTENCE, "<b> & co"]).answer
    assert isinstance(empty, Constituent) and not empty.children
    phrase = tree.children[0].children[1]
    assert (phrase.label, phrase.start, phrase.end, phrase.offsets) == ("VP", 3, 6, (12, 24))
    assert all(0.5 < each.score <= 1 for each in phrase.subtrees())
    assert tree.to_nltk() == nltk.Tree.fromstring(f"(ROOT {PARSED})")
    drawn = "".join(ElementTree.fromstring(odd._repr_svg_()).itertext())
    assert all(each.word in drawn for each in odd.leaves())


def test_the_dial_trades_pops(english):
    text = ["The committee that met on Friday said that it would not publish the report on time."]
    pops = [saltus.run(english, text, dial=each).counts["pops"] for each in ("fast", "default")]
    assert pops[0] < pops[1]
    with pytest.raises(saltus.InputError, match="Add --search learned-beam"):
        saltus.run(english, text, dial="fast", search="exhaustive")


def test_the_accurate_end_runs_on_the_encoder_from_the_hub(english):
    try:
        (tree,) = saltus.run(english, [SENTENCE], dial="accurate").answer
    except saltus.InputError as error:
        if "could not be fetched" not in str(error):
            raise
        pytest.skip("The model hub cannot be reached.")
    assert str(tree) == f"(ROOT {PARSED})"
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("saltus_parser", config={"dial": "accurate"})
    assert pickle.loads(pickle.dumps(nlp))(SENTENCE)[:]._.parse_string == PARSED


def test_spacy_gets_constituents_as_spans():
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("saltus_parser")
    empty, doc = nlp.pipe(["", "It rained.\n The old dog chased a\ncat."])
    sentence = list(doc.sents)[1]
    assert not list(empty.sents)
    assert (sentence._.parse_string, sentence._.labels) == (PARSED, ("S",))
    subject, predicate, stop = sentence._.children
    assert (subject.text, predicate._.labels, stop._.labels) == ("The old dog", ("VP",), ())
    assert subject[1]._.parent == subject and sentence._.parent is None
    assert len(list(predicate._.constituents)) == 5


@pytest.fixture
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("saltus_parser")
    return nlp


@spacy.Language.component("tags_what_is_left", assigns=["token.tag"])
def tags_what_is_left(doc):
    for token in doc:
        token.tag_ = token.tag_ or "theirs"
    return doc


@pytest.mark.parametrize("place", ["first", "last"])
def test_spacy_gets_our_tags_only_without_a_tagger(nlp, place):
    assert [each.tag_ for each in nlp(SENTENCE)] == "DT JJ NN VBD DT NN .".split()
    nlp.add_pipe("tags_what_is_left", **{place: True})
    for each in (nlp, pickle.loads(pickle.dumps(nlp))):
        assert {token.tag_ for token in each(SENTENCE)} == {"theirs"}


def test_a_pipeline_pickles_and_saves_with_its_own_model(tmp_path):
    shutil.copy(Path(__file__).parents[2] / "samples/parser-lstm-1.saltus", tmp_path / "m")
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("saltus_parser", config={"model": str(tmp_path / "m")})
    expected = nlp("The dog slept.")[:]._.parse_string
    nlp.to_disk(tmp_path / "saved")
    pickled, content = pickle.dumps(nlp), nlp.to_bytes()
    (tmp_path / "m").unlink()
    rebuilt = spacy.util.load_model_from_config(nlp.config).from_bytes(content)
    for each in (pickle.loads(pickled), spacy.load(tmp_path / "saved"), rebuilt):
        doc = spacy.tokens.Doc(each.vocab).from_bytes(each("The dog slept.").to_bytes())
        assert doc[:]._.parse_string == expected


def test_a_sentence_past_the_limit_gets_a_valid_tree(nlp):
    (sentence,) = nlp("dogs chase cats and " * 130 + "sleep").sents
    assert nltk.Tree.fromstring(sentence._.parse_string).leaves() == [t.text for t in sentence]


def test_trees_follow_merged_tokens_and_stay_within_a_sentence(nlp):
    doc = nlp("We saw New York City today. The old dog chased a cat.")
    with pytest.raises(saltus.InputError, match="not within one sentence"):
        _ = doc[:]._.parse_string
    with doc.retokenize() as tokens:
        tokens.merge(doc[2:5])
    first, second = doc.sents
    assert second._.parse_string == PARSED
    assert nltk.Tree.fromstring(first._.parse_string).leaves()[2] == "New_York_City"
