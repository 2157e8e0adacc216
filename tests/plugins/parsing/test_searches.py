import itertools
import math

import numpy as np
import pytest

import saltus
from reference_parser import derivations, max_rule_score, random_treebank
from saltus_parsing.grammar.grammar import learn_grammar
from saltus_parsing.search import agenda, chart, hierarchy
from saltus_parsing.search.batches import FELL_BACK, FOUND, parse
from saltus_parsing.search.starts import first_policy
from saltus_parsing.search.strategies import STRATEGIES, Parser
from saltus_parsing.treebank.corpus import as_corpus

EXACT = {  # with the beam that leaves everything in
    "exhaustive": None,
    "uniform-cost": None,
    "hierarchical-a-star": None,
    "pruned-uniform-cost": math.inf,
    "pruned-a-star": math.inf,
    "coarse-to-fine": math.inf,
}


@pytest.fixture(scope="module", params=[(0, 0), (1, 1), (2, 1)])
def tiny(request):
    """A parser of random trees, some sentences, and every derivation of each."""
    seed, splits = request.param
    grammar = learn_grammar(as_corpus(random_treebank(seed)).trees, splits, seed, "random trees")
    parser, found = Parser(grammar, first_policy("paper")), []
    sentences = [list(words) for words in ("a", "z", "ab", "cc", "abc", "bza")]
    evidence = parser.read(sentences)
    readings = [
        {
            (int(evidence.reading_tag[at]), place): chance
            for at in range(first, last)
            for place, chance in enumerate(evidence.lexical[at])
            if chance
        }
        for first, last in itertools.pairwise(evidence.first_reading)
    ]
    for first, last in itertools.pairwise(evidence.first):
        found.append(derivations(grammar.pcfg, readings[first:last]))
    return parser, sentences, found


@pytest.mark.parametrize("search", EXACT)
def test_exact_searches_match_brute_force(tiny, search):
    parser, sentences, found = tiny
    best = [math.log(max(chance for chance, _ in each)) for each in found]
    assert parse(parser, sentences, search, EXACT[search]).score == pytest.approx(best)


@pytest.mark.parametrize("search", ["max-rule", "learned-beam"])
def test_posterior_decoding_matches_brute_force(tiny, search):
    parser, sentences, found = tiny
    scores = parse(parser, sentences, search, beam=100).score
    # Posteriors below one in a million are dropped.
    assert scores == pytest.approx(list(map(max_rule_score, found)), abs=1e-3)


def test_exact_searches_agree_and_their_trees_have_the_score_they_claim(
    parsing_model, parser, trees
):
    problem = saltus.Problem(parsing_model, trees[0], beam=math.inf)
    expected = parse(parser, problem.instance.sentences, "exhaustive").score
    for search, beam in EXACT.items():
        assert parse(parser, problem.instance.sentences, search, beam).score == pytest.approx(
            expected
        )
        problem.search(search=search)
        assert problem.score() == pytest.approx(expected.sum())


@pytest.mark.parametrize("search", STRATEGIES)
def test_every_search_parses_unseen_sentences_well(parsing_model, trees, search):
    assert saltus.evaluate(parsing_model, trees[2], search=search).metrics["f1"] > 0.75


def test_heuristics_and_pruning_save_pops(parser, trees):
    sentences = [tree.words for tree in as_corpus(trees[2]).trees]
    pops = {name: parse(parser, sentences, name).pops.sum() for name in STRATEGIES}
    assert pops["learned"] < pops["pruned-uniform-cost"] < pops["uniform-cost"]
    assert parse(parser, sentences, "pruned-a-star", math.inf).pops.sum() < pops["uniform-cost"]
    assert pops["learned-beam"] < pops["exhaustive"]


def test_pruned_a_star_relaxes_where_pruned_uniform_cost_falls_back(parser, trees):
    sentences = [tree.words for tree in as_corpus(trees[0]).trees]
    assert set(parse(parser, sentences, "pruned-uniform-cost", 0).outcome) == {FOUND, FELL_BACK}
    assert set(parse(parser, sentences, "pruned-a-star", 0).outcome) == {FOUND}


@pytest.mark.parametrize("search", STRATEGIES)
def test_a_search_without_room_still_gives_trees(parser, trees, search, monkeypatch):
    for module, limit in ((agenda, "MAX_ITEMS"), (hierarchy, "MAX_EDGES"), (chart, "MAX_ENTRIES")):
        monkeypatch.setattr(module, limit, 8)
    words = as_corpus(trees[0]).trees[0].words
    parsed = parse(parser, [words], search)
    assert parsed.outcome.tolist() == [FELL_BACK] and len(parsed.nodes) == 2 * len(words) - 1


def test_threads_change_nothing(parser, trees):
    sentences = [tree.words for tree in as_corpus(trees[0]).trees] * 20
    one, two = (parse(parser, sentences, "learned-beam", workers=n) for n in (1, 2))
    assert all(map(np.array_equal, one, two))
