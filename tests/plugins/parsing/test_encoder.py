"""The pretrained encoder, on a tiny BERT model with random weights."""

import json
import shutil
import sys
from pathlib import Path

import attrs
import numpy as np
import pytest
import safetensors.numpy
from scipy.special import erf, softmax

import saltus
from saltus_parsing.encoder.loading import open_encoder
from saltus_parsing.grammar.pieces import WordPieces

WIDTH, HEADS, LAYERS, PLACES = 32, 4, 6, 40
LETTERS = "abcdefghijklmnopqrstuvwxyz"
PIECES = ["[UNK]", "[CLS]", "[SEP]", "the", "dog", "##ing", *'.,("', *LETTERS]
PIECES += [f"##{each}" for each in LETTERS]


def write_bert(folder, seed):
    rng, weights = np.random.default_rng(seed), {}

    def add(name, *shape, mean=0.0, scale=0.2):
        weights[name] = rng.normal(mean, scale, shape).astype(np.float32)

    for name, count in {"word": len(PIECES), "position": PLACES, "token_type": 2}.items():
        add(f"embeddings.{name}_embeddings.weight", count, WIDTH)
    norms = ["embeddings"]
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        shapes = {f"attention.self.{each}": (WIDTH, WIDTH) for each in ("query", "key", "value")}
        shapes["attention.output.dense"] = WIDTH, WIDTH
        shapes |= {"intermediate.dense": (2 * WIDTH, WIDTH), "output.dense": (WIDTH, 2 * WIDTH)}
        for name, shape in shapes.items():
            add(f"{layer}.{name}.weight", *shape)
            add(f"{layer}.{name}.bias", shape[0])
        norms += [f"{layer}.attention.output", f"{layer}.output"]
    for name in norms:
        add(f"{name}.LayerNorm.weight", WIDTH, mean=1)
        add(f"{name}.LayerNorm.bias", WIDTH)
    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12}
    config |= {"num_hidden_layers": LAYERS, "num_attention_heads": HEADS}
    folder.mkdir()
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "vocab.txt").write_text("\n".join(PIECES) + "\n")
    safetensors.numpy.save_file(weights, folder / "model.safetensors")
    return weights


def plain_bert(weights, numbers):
    """Yield the vectors after each layer, as Devlin et al. define them."""

    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    x = weights["embeddings.word_embeddings.weight"][numbers]
    x = x + weights["embeddings.position_embeddings.weight"][: len(numbers)]
    x = norm(x + weights["embeddings.token_type_embeddings.weight"][0], "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        roles = (dense(x, f"{layer}.attention.self.{each}") for each in ("query", "key", "value"))
        heads = zip(*(np.split(each, HEADS, axis=1) for each in roles), strict=True)
        mixed = np.hstack([softmax(q @ k.T / np.sqrt(WIDTH / HEADS), -1) @ v for q, k, v in heads])
        x = norm(x + dense(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        inner = dense(x, f"{layer}.intermediate.dense")
        inner = inner * (1 + erf(inner / np.sqrt(2))) / 2
        yield (x := norm(x + dense(inner, f"{layer}.output.dense"), f"{layer}.output"))


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoders") / "tiny"
    return folder, write_bert(folder, 0)


@pytest.fixture(scope="module")
def model(bert, trees):
    given = {"dev": trees[1], "splits": 0, "samples": 100, "encoder": bert[0]}
    return saltus.train("parsing", trees[0], **given)


@pytest.mark.parametrize(
    ("word", "pieces"),
    [
        ("Dogs", "dog ##s"),
        ("th\u00e9ing", "the ##ing"),
        ("a.b", "a . b"),
        ("-LRB-", "("),
        ("\u00bb", '"'),
        ("dog7", "[UNK]"),
        ("\u0301", "[UNK]"),
        ("abcdefghijkl", "a ##b ##c ##d ##e ##f ##g ##l"),
    ],
)
def test_a_word_is_cut_into_its_longest_pieces(word, pieces):
    assert [PIECES[each] for each in WordPieces(PIECES)(word)] == pieces.split()


def test_a_word_gets_the_mean_of_its_ends_in_the_lower_layers(bert):
    numbers = [PIECES.index(e) for e in "[CLS] the dog ##s r ##a ##n . [SEP]".split()]
    layers = np.hstack(list(plain_bert(bert[1], numbers))[:3])
    expected = (layers[[1, 2, 4, 7]] + layers[[1, 3, 6, 7]]) / 2
    found = open_encoder(str(bert[0]))([["The", "dogs", "ran", "."]])
    assert np.linalg.norm(found - expected) < 0.04 * np.linalg.norm(expected)  # 7-bit weights


def test_a_sentence_gets_the_same_vectors_alone_and_may_outgrow_the_encoder(bert):
    sentences = [["the", "dog"], ["dog", "the"], ["abcdefghijkl"] * 3 * PLACES, ["a"], ["b", "c"]]
    encoder = open_encoder(str(bert[0]))
    alone = np.vstack([encoder([words]) for words in sentences])
    assert encoder(sentences) == pytest.approx(alone, abs=1e-5)


def test_only_the_accurate_end_needs_the_encoder(model, trees, monkeypatch, tmp_path):
    model.save(tmp_path / "model")
    for dial in ("default", "accurate"):
        assert saltus.evaluate(tmp_path / "model", trees[2], dial=dial).metrics["f1"] > 0.7
    open_encoder.cache_clear()
    monkeypatch.setitem(sys.modules, "saltus_parsing.encoder.pretrained", None)
    assert saltus.run(model, ["The dog slept."], dial="fast", search="learned-beam").answer
    with pytest.raises(saltus.InputError, match=r"pip install 'saltus\[encoder\]'"):
        saltus.run(model, ["The dog slept."], dial="accurate")


def test_a_copy_of_the_encoder_serves_and_another_is_refused(model, bert, tmp_path):
    def parsed(**given):
        (tree,) = saltus.run(model, ["The dog slept."], dial="accurate", **given).answer
        return [(each.label, each.score) for each in tree.subtrees()]

    assert parsed(encoder=shutil.copytree(bert[0], tmp_path / "copy")) == parsed()
    write_bert(tmp_path / "other", 1)
    with pytest.raises(saltus.InputError, match="other weights"):
        parsed(encoder=tmp_path / "other")


@pytest.mark.parametrize("name", ["config.json", "vocab.txt", "model.safetensors"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text("{}")])
def test_a_damaged_encoder_gets_one_message(folder, cli, bert, name, damage):
    damage(Path(shutil.copytree(bert[0], "copy"), name))
    open_encoder.cache_clear()
    status, _, errors = cli("parsing train train.mrg --encoder copy -o new")
    assert status == 2 and "'copy' cannot be read" in errors and not Path("new").exists()


def test_a_path_that_is_no_folder_is_not_sought_on_the_hub(folder, cli):
    status, _, errors = cli("parsing train train.mrg --encoder ./no/such/folder -o new")
    assert status == 2 and "is no folder" in errors


@pytest.mark.parametrize("name", ["accurate.projection", "accurate.spans", "encoder.layers"])
def test_a_damaged_accurate_network_is_refused(model, name):
    damaged = attrs.evolve(model, settings=model.settings | {name: model.settings[name][:0]})
    with pytest.raises(saltus.InputError, match="the model is damaged"):
        saltus.run(damaged, ["The dog slept."], dial="accurate")


def test_learning_the_searches_again_keeps_both_networks(model, trees):
    again = saltus.train("parsing", trees[0], dev=trees[1], grammar=model, samples=100)
    assert set(again.settings) == set(model.settings)
    assert saltus.evaluate(again, trees[2], dial="accurate").metrics["f1"] > 0.7


def test_a_saved_accurate_network_still_knows_its_training_trees(bert, trees):
    sample = Path(__file__).parents[2] / "samples/parser-encoder-3.saltus"
    result = saltus.evaluate(sample, trees[0], dial="accurate", encoder=bert[0])
    assert result.metrics["f1"] > 0.99
