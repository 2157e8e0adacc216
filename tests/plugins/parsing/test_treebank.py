import functools
import gzip
import random

import nltk
import numpy as np
import pytest

import saltus
from reference_parser import random_treebank
from saltus_parsing.grammar.nodes import decode, encode, flat
from saltus_parsing.grammar.symbols import Symbols, binarised
from saltus_parsing.treebank.corpus import as_corpus, read_corpus
from saltus_parsing.treebank.drawing import draw
from saltus_parsing.treebank.tokens import Tokenizer

DISTRIBUTED = """*x* A header, with (brackets) *x*
( (S (NP-SBJ-1 (PRP He))
\xa0\xa0(VP (VBD left)
      (S-PRP (NP-SBJ (-NONE- *PRO*-1)) (VP=2 (TO to) (VP (VB eat)))))
  (. .)) )

( (CODE <TURN>) )
(TOP (NP (-LRB- -LRB-) (CD 0)))
"""


def read(text):
    return [str(tree) for tree in as_corpus([text]).labelled()]


def test_traces_function_tags_and_markup_are_removed():
    assert read(DISTRIBUTED) == [
        "(ROOT (S (NP (PRP He)) (VP (VBD left) (S (VP (TO to) (VP (VB eat))))) (. .)))",
        "(ROOT (NP (-LRB- -LRB-) (CD 0)))",
    ]


def test_a_word_may_hold_thin_spaces():
    assert read("(NP\xa0(NN\xa0Xpd\u200aTTD) (NN \u200aa\u200a))") == [
        "(ROOT (NP (NN XpdTTD) (NN a)))"
    ]


def test_historical_corpora_lose_their_lemmas_ids_and_empty_elements():
    text = "( (IP-MAT (NP-SBJ *con*) (C 0) (N-D Suður-eyjum-suður-ey) (. .-.)) (ID A,.1))"
    assert read(text) == ["(ROOT (IP (N-D Suður-eyjum) (. .)))"]


def test_a_folder_a_gzip_file_and_other_encodings_give_the_same_trees(tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "README.md").write_text("# Trees (some)\nAbout them.")
    (tmp_path / "a.txt").write_bytes(DISTRIBUTED.replace("\n", "\r\n").encode("utf-16"))
    (tmp_path / "inner" / "b.mrg.gz").write_bytes(gzip.compress(DISTRIBUTED.encode("utf-8-sig")))
    assert list(map(str, read_corpus(tmp_path).trees)) == 2 * read(DISTRIBUTED)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("(ROOT (X a))\n(ROOT (S (X a)\n  (X b))\n(ROOT (X c))", 2, "never closes"),
        ("(S (X a))\n\n(S (X a)", 3, "never closes"),
        ("(S (X a))\n(S (X a)))\n", 2, "closes nothing"),
        ("(S (X a))\n(S (X a)) (X b))\n", 2, "outside any tree"),
        ("(S (X a))\n(S (X a b))", 2, "no bracket and tag"),
    ],
)
def test_a_broken_tree_is_reported_with_its_file_and_line(tmp_path, text, line, cause):
    for name in ("bank.mrg", "bank.txt"):
        (tmp_path / name).write_text(text)
        with pytest.raises(saltus.InputError, match=rf"{name}, line {line}: .*{cause}"):
            read_corpus(tmp_path / name).labelled()


def test_damaged_trees_give_an_error_or_trees_that_nltk_reads():
    rng, outcomes = random.Random(0), set()
    for _ in range(500):
        letters = list(DISTRIBUTED)
        for _ in range(rng.randint(1, 3)):
            letters[rng.randrange(len(letters))] = rng.choice(["", "(", ")", " ", "\n", "()"])
        try:
            for tree in as_corpus(["".join(letters)]).labelled():
                assert nltk.Tree.fromstring(str(tree)).leaves() == tree.words
                assert len(binarised(tree)) == 2 * len(tree.words) - 1
            outcomes.add("read")
        except saltus.InputError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


@pytest.mark.parametrize("pack", [bytes, functools.partial(gzip.compress, mtime=0)])
def test_a_damaged_file_is_read_or_refused_by_name(tmp_path, pack):
    rng, outcomes, path = random.Random(0), set(), tmp_path / "bank.mrg"
    for _ in range(300):
        content = bytearray(pack(DISTRIBUTED.encode(rng.choice(["utf-8", "utf-16"]))))
        at, size = rng.randrange(len(content)), rng.choice([0, 1, 5, len(content)])
        content[at : at + size] = rng.randbytes(rng.randrange(3))
        path.write_bytes(content)
        try:
            for tree in read_corpus(path).labelled():
                assert nltk.Tree.fromstring(str(tree)).leaves() == tree.words
            outcomes.add("read")
        except saltus.InputError as error:
            assert str(error).startswith(str(path)) and str(error).isprintable()
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def test_every_file_as_distributed_is_read(shared):
    folder = shared / "data" / "treebanks"
    for file in (f for f in (folder / "as_distributed").iterdir() if f.suffix != ".md"):
        words = [word for tree in read_corpus(file).labelled() for word in tree.words]
        assert len(words) > 100 and not any(word.startswith("*") for word in words)
    for name, words in {"gum": 28119, "craft": 67652, "masc": 7222}.items():  # as SOURCE.md counts
        assert sum(len(t.words) for t in read_corpus(folder / name / "dev.mrg.gz").trees) == words


def test_binarising_loses_nothing():
    deep = "(ROOT " + "(A (x a) " * 3000 + "(x a)" + ")" * 3001
    trees = as_corpus([*random_treebank(0, 200), "(ROOT (A (x a)) (x b) (y c))", deep]).trees
    symbols = Symbols.of([binarised(tree) for tree in trees])
    for tree in trees:
        assert decode(encode(tree, symbols).tolist(), tree.words, symbols) == tree
    for count in (1, 2, 5):
        tree = decode(flat(np.full(count, symbols.first_tag), symbols), ["a"] * count, symbols)
        assert str(tree) == f"(ROOT{' (x a)' * count})"


def test_text_is_split_as_the_treebank_splits_it():
    english = Tokenizer({"n't": 9, "'s": 9, "Mr.": 5, "-": 9, "end": 50, "end.": 1})
    assert english('"Mr. Li\u2019s (well-fed) U.S. cat didn\'t eat\u2014$3.50," the end.') == [
        *('"', "Mr.", "Li", "\u2019s", "-LRB-", "well", "-", "fed", "-RRB-", "U.S.", "cat", "did"),
        *("n't", "eat", "\u2014", "$", "3.50", ",", '"', "the", "end", "."),
    ]
    emoji = ["\U0001f468\u200d\U0001f52c", "\U0001f44d\U0001f3fd", "\u2764\ufe0f"]
    assert all(english(f'"{each}!') == ['"', each, "!"] for each in emoji)
    french = Tokenizer({"l'": 9, "peut-être": 3})
    assert french("L'eau, là-bas aujourd'hui") == ["L'", "eau", ",", "là-bas", "aujourd'hui"]


def test_a_tree_is_drawn_with_a_word_a_line():
    tree = as_corpus(["(S (NP (DT The) (NN dog)) (VP (VBD slept)) (. .))"]).trees[0]
    assert draw(tree).splitlines() == [
        "ROOT ─ S ┬ NP ┬ DT The",
        "         │    └ NN dog",
        "         ├ VP ─ VBD slept",
        "         └ . .",
    ]


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(b"(S (X a))\n" * 50)[:-12],
        gzip.compress(b"(S (X a))\n" * 50_000)[:-12],
        "(S (X a))\n".encode("utf-16") + b"(",
    ],
    ids=["short gzip", "long gzip", "UTF-16"],
)
def test_a_folder_passes_over_a_picture_and_warns_of_trees_that_are_cut_short(
    tmp_path, caplog, content
):
    (tmp_path / "a.mrg").write_text("(S (X a))")
    (tmp_path / "picture.gz").write_bytes(gzip.compress(b"\x89PNG" + bytes(100)))
    assert len(read_corpus(tmp_path).trees) == 1
    (tmp_path / "more").write_bytes(content)
    assert len(read_corpus(tmp_path).trees) == 1 and str(tmp_path / "more") in caplog.text
    (tmp_path / "more").rename(tmp_path / "more.mrg")
    with pytest.raises(saltus.InputError, match="more"):
        read_corpus(tmp_path)
