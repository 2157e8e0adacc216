"""Keeps a parser in a model's settings, and checks it before compiled code indexes it."""

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from saltus import InputError
from saltus_parsing.encoder.loading import same_encoder
from saltus_parsing.encoder.source import Source
from saltus_parsing.grammar.context import LONGEST_PATTERN, PATTERNS, WIDTHS, Context
from saltus_parsing.grammar.grammar import MAX_SPLITS, MAX_SYMBOLS, Grammar
from saltus_parsing.grammar.lexicon import Lexicon
from saltus_parsing.grammar.nodes import MAX_LABELS
from saltus_parsing.grammar.pcfg import Pcfg
from saltus_parsing.grammar.pieces import UNKNOWN
from saltus_parsing.grammar.symbols import Symbols
from saltus_parsing.grammar.tagger import DILATIONS, FIRST_CUE, Tagger
from saltus_parsing.search.priorities import FEATURES
from saltus_parsing.search.strategies import BEAM_SETTINGS, DIAL, Parser, Policy

MAX_STATES = 10_000
_PARTS: dict[str, Any] = dict(
    zip(Grammar._fields, (Symbols, Pcfg, Lexicon, Context, Tagger), strict=True)
)


def _fields(kind: Any) -> list[str]:
    return list(attrs.fields_dict(kind) if attrs.has(kind) else kind._fields)


def stored(name: str, part: Any) -> dict[str, Any]:
    return {f"{name}.{field}": getattr(part, field) for field in _fields(type(part))}


def stored_grammar(grammar: Grammar) -> dict[str, Any]:
    return {k: v for name, part in grammar._asdict().items() for k, v in stored(name, part).items()}


class _DamageError(Exception):
    pass


def _need(holds: Any, what: str) -> None:
    if not holds:
        raise _DamageError(what)


def _part(settings: Mapping[str, Any], name: str, kind: Any) -> Any:
    for field in _fields(kind):
        _need(f"{name}.{field}" in settings, f"{name}.{field}")
    return kind(**{field: settings[f"{name}.{field}"] for field in _fields(kind)})


def _array(what: str, array: Any, kind: str, shape: tuple[int, ...], least: Any, most: Any) -> None:
    """`shape` has -1 for any length."""
    _need(
        isinstance(array, np.ndarray) and array.dtype.kind == kind and array.ndim == len(shape),
        what,
    )
    _need(kind == "f" or array.dtype == np.int64, what)
    _need(all(wanted in (-1, got) for wanted, got in zip(shape, array.shape, strict=True)), what)
    if array.dtype == np.float16 and -least == most <= 1e3:
        # numpy is slow to compare half floats. Without the sign, their bits are in the same order.
        array, least, most = array.view(np.uint16) & 0x7FFF, 0, np.float16(most).view(np.uint16)
    _need(((array >= least) & (array <= most)).all(), what)


def _strings(what: str, names: Any) -> None:
    _need(isinstance(names, list) and all(isinstance(name, str) for name in names), what)


def _check_symbols(symbols: Symbols) -> None:
    for names in (symbols.phrases, symbols.parts, symbols.tags):
        _strings("symbols", names)
    _need(symbols.parts and symbols.tags and len(symbols) <= MAX_SYMBOLS, "symbols")
    _need(isinstance(symbols.chains, list) and len(symbols.members) <= MAX_LABELS, "symbols.chains")
    for chain in symbols.chains:
        _need(isinstance(chain, list) and len(chain) > 1, "symbols.chains")
        _need(all(isinstance(s, int) and 0 <= s < len(symbols) for s in chain), "symbols.chains")


def _check_pcfg(pcfg: Pcfg, symbols: Symbols) -> None:
    _array("pcfg.sizes", pcfg.sizes, "i", (len(symbols),), 1, 2**MAX_SPLITS)
    states, chains = int(pcfg.sizes.sum()), len(symbols.chains)
    _need(states <= MAX_STATES, "pcfg.sizes")
    _array(
        "pcfg.rules",
        pcfg.rules,
        "i",
        (-1, 3),
        [0, 0, -1],
        [symbols.first_tag - 1, *[len(symbols) - 1] * 2],
    )
    unary = [[chain[0], chain[-1], -1] for chain in symbols.chains]
    _need(pcfg.rules[:chains].tolist() == unary and (pcfg.rules[chains:] >= 0).all(), "pcfg.rules")
    _array("pcfg.rows", pcfg.rows, "i", (-1, 3), 0, [len(pcfg.rules) - 1, *[2**MAX_SPLITS] * 2])
    sizes = np.r_[pcfg.sizes, 1][pcfg.rules[pcfg.rows[:, 0]]]
    _need((pcfg.rows[:, 1:] < sizes[:, 1:]).all(), "pcfg.rows")
    _array("pcfg.probabilities", pcfg.probabilities, "f", (int(sizes[:, 0].sum()),), 0, 1.001)
    _array("pcfg.root", pcfg.root, "f", (states,), 0, 1.001)
    _array("pcfg.frequency", pcfg.frequency, "f", (states,), 1e-12, 1e12)
    _array(
        "pcfg.ancestors",
        pcfg.ancestors,
        "i",
        (-1, states),
        0,
        np.repeat(pcfg.sizes, pcfg.sizes) - 1,
    )
    _need(len(pcfg.ancestors) <= MAX_SPLITS, "pcfg.ancestors")


def _check_words(grammar: Grammar) -> None:
    symbols, pcfg, lexicon, context, _ = grammar
    for names in (lexicon.words, lexicon.signatures):
        _strings("vocabulary", names)
    entries, places = len(lexicon.words) + len(lexicon.signatures), int(pcfg.sizes.max())
    _array("lexicon.counts", lexicon.counts, "i", (len(lexicon.words),), 1, 2**40)
    _array(
        "lexicon.usual_tags",
        lexicon.usual_tags,
        "i",
        (entries,),
        symbols.first_tag,
        len(symbols) - 1,
    )
    _array("lexicon.keys", lexicon.keys, "i", (-1,), 0, entries * len(symbols))
    _need(len(lexicon.keys) and lexicon.words, "lexicon.keys")
    _array("lexicon.ratios", lexicon.ratios, "f", (len(lexicon.keys), places), 1e-6, 1e30)
    _array(
        "context.by_tag", context.by_tag, "f", (4, len(symbols.tags) + 1, len(pcfg.root)), -100, 1
    )
    _array("context.by_width", context.by_width, "f", (WIDTHS + 1, len(symbols)), -100, 1)
    _need(
        isinstance(context.patterns, list) and len(context.patterns) <= PATTERNS, "context.patterns"
    )
    for pattern in context.patterns:
        _strings("context.patterns", pattern)
        _need(len(pattern) <= LONGEST_PATTERN, "context.patterns")


def _check_tagger(name: str, tagger: Tagger, symbols: Symbols) -> None:
    def weights(field: str, *shape: int) -> None:
        _array(f"{name}.{field}", getattr(tagger, field), "f", shape, -1e3, 1e3)

    for names in (tagger.cues, tagger.pieces):
        _strings("vocabulary", names)
    _need(not tagger.pieces or UNKNOWN in tagger.pieces, f"{name}.pieces")
    weights("embedding", FIRST_CUE + len(tagger.cues) + len(tagger.pieces), -1)
    width, outputs = tagger.embedding.shape[1], len(symbols) + 2 * symbols.first_tag
    weights("projection", -1, width)
    _need(len(tagger.projection), f"{name}.projection")
    weights("filters", -1, 3 * width + 1, width)
    _need(len(tagger.filters) <= len(DILATIONS), f"{name}.filters")
    weights("spans", -1, symbols.first_tag + 1)
    weights("recurrent", 2, -1, -1)
    memory, hidden = tagger.recurrent.shape[2] // 4, len(tagger.spans) - 1
    _need(tagger.recurrent.shape[1:] == (width + memory + 1, 4 * memory), f"{name}.recurrent")
    _need(memory > 0 and hidden > 0, f"{name}.spans")
    weights("output", width + 2 * memory + 1, outputs + 2 * hidden)


def _damaged(source: str, error: Exception) -> InputError:
    return InputError(
        f"{source}: the model is damaged, as its {error} is missing or does not fit the rest. "
        "Train the model again, or get a whole copy."
    )


def load_grammar(settings: Mapping[str, Any], source: str) -> Grammar:
    try:
        grammar = Grammar(*(_part(settings, name, kind) for name, kind in _PARTS.items()))
        _check_symbols(grammar.symbols)
        _check_pcfg(grammar.pcfg, grammar.symbols)
        _check_words(grammar)
        _check_tagger("tagger", grammar.tagger, grammar.symbols)
    except _DamageError as error:
        raise _damaged(source, error) from None
    return grammar


def load_policy(settings: Mapping[str, Any], source: str) -> Policy:
    try:
        agenda, beam, dial = _part(settings, "policy", Policy)
        _array("policy.agenda", agenda, "f", (len(FEATURES),), -1e6, 1e6)
        _array("policy.beam", beam, "f", (len(BEAM_SETTINGS),), -1e6, 1e6)
        _array("policy.dial", dial, "f", (-1, -1), -1e6, 1e6)
        _need(dial.shape in ((0, 0), (len(DIAL), len(beam))), "policy.dial")
    except _DamageError as error:
        raise _damaged(source, error) from None
    return Policy(agenda.astype(float), beam.astype(float), dial.astype(float))


def _of_features(parser: Parser, name: str, features: int, source: str) -> Parser:
    if len(parser.grammar.tagger.projection) != features + 1:
        raise _damaged(source, _DamageError(f"{name}.projection"))
    return parser


def small_parser(settings: Mapping[str, Any], source: str, policy: Policy) -> Parser:
    return _of_features(Parser(load_grammar(settings, source), policy), "tagger", 0, source)


def has_encoder(settings: Mapping[str, Any]) -> bool:
    return "encoder.name" in settings


def accurate_parser(
    settings: Mapping[str, Any], source: str, policy: Policy, encoder_name: str | None
) -> Parser:
    """Return the parser whose network reads a pretrained encoder's vectors."""
    grammar = load_grammar(settings, source)
    try:
        tagger, found = _part(settings, "accurate", Tagger), _part(settings, "encoder", Source)
        _check_tagger("accurate", tagger, grammar.symbols)
        _need(isinstance(found.name, str), "encoder.name")
        _need(isinstance(found.layers, list) and found.layers, "encoder.layers")
        _need(all(isinstance(each, int) and each > 0 for each in found.layers), "encoder.layers")
    except _DamageError as error:
        raise _damaged(source, error) from None
    encoder = same_encoder(found, encoder_name)
    parser = Parser(grammar._replace(tagger=tagger), policy, encoder)
    return _of_features(parser, "accurate", encoder.features, source)
