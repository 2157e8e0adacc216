"""`saltus dedupe` without labels: accuracy, self-checks, a few answers, and adding records.

Usage: python benchmarks/dedupe.py TABLE [SET...]

TABLE is accuracy, lone, ordinary, seeds, bounds, answers, few, previous or lookup.

Each set gets a prior that saw no set of its origin, from `common.held_out_prior`.
"""

import heapq
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

import saltus_coref
from accuracy import one_fold
from common import (
    BY_SOURCE,
    FOLDS,
    SHARED,
    held_out_prior,
    labelled_table,
    pair_scores,
    print_header,
    print_row,
    sized,
)
from saltus_coref.deduplication.cli.labelling import BATCH
from saltus_coref.domain.clustering import agreement
from saltus_coref.domain.graph import votes_of
from saltus_coref.matching.pairs.adjacency import components
from saltus_coref.matching.pairs.candidates import compare_all
from saltus_coref.matching.scoring.bounds import BOUNDS, bounds_of
from saltus_coref.pipeline.answering import answer
from saltus_coref.pipeline.local import resolve
from saltus_coref.pipeline.questions import questions
from saltus_coref.pipeline.resolution import Answers, Constraints

SIX = (
    *("febrl3", "restaurants", "dblp_acm", "chicago_sites", "musicbrainz20k"),
    "splink_historical_50k",
)
SEVEN = (
    *("common_names", "sysreview_digital_work", "patstat", "cddb", "walmart_amazon"),
    *("imdb_dbpedia", "dblp_scholar"),
)
REVIEWS = [f"sysreview_{n}" for n in "cytology diabetes haematology respiratory stroke".split()]
OTHERS = (
    *("cora1295", "citeseer", "splink_fake_1000", "abt_buy", "amazon_google", "affiliations"),
    "aminer_authors",
)
CLEAN = {"walmart_amazon": None, "imdb_dbpedia": None, "dblp_scholar": ["dblp"]}  # None: all
LABELLED = (
    *("restaurants", "dblp_acm", "chicago_sites", "abt_buy", "cora1295", "citeseer"),
    *("musicbrainz20k", "splink_historical_50k", "sysreview_respiratory", "affiliations"),
    "amazon_google",
)
ANSWERS, FEW = sized(50, 10), 10
SEEDS = range(sized(5, 2))
SURE = 0.95


def run(name, table, **more):
    source = "source" if name in (*BY_SOURCE, *CLEAN) else None
    if name in CLEAN:
        names, number = np.unique(table.column("source"), return_inverse=True)
        is_clean = np.isin(names, CLEAN[name] or names)[number]
        more["constraints"] = Constraints(clean=np.where(is_clean, number, -1))
    return resolve(table, ignore=["id", "cluster"], source=source, **more)


def greedy(found):
    """Join the two entities whose pairs' votes add up highest, while that is above 0."""
    count, clean, links = len(found.prepared.rows), found.task.constraints.clean, defaultdict(dict)
    votes = votes_of(found.scored.log_odds).tolist()
    for (one, other), vote in zip(found.scored.pairs.tolist(), votes, strict=True):
        links[one][other] = links[other][one] = vote
    numbers = np.full(count, -1) if clean is None else clean[found.prepared.rows]
    sources = [{each} - {-1} for each in numbers.tolist()]
    heap = [(-v, a, b) for a, own in links.items() for b, v in own.items() if a < b and v > 0]
    heapq.heapify(heap)
    joined = []
    while heap:
        vote, one, other = heapq.heappop(heap)
        if links[one].get(other) != -vote or sources[one] & sources[other]:
            continue
        joined.append((one, other))
        sources[one] |= sources[other]
        for third, more in links.pop(other).items():
            del links[third][other]
            if third != one:
                links[one][third] = links[third][one] = total = links[one].get(third, 0) + more
                if total > 0:
                    heapq.heappush(heap, (-total, one, third))
    return components(np.array(joined, np.int32).reshape(-1, 2), count)[found.prepared.record]


def sure_merges(found, truth):
    """Return the precision and recall of the merged pairs whose records are both confident."""
    alone = len(truth) + np.arange(len(truth))
    return pair_scores(np.where(found.confidence >= SURE, found.entity, alone), truth)[:2]


def accuracy(names):
    print_header(
        *("Set", "Precision", "F1", "Greedy merge", "Confident: precision", "recall"),
        *("Merges", "False", "Estimated", "Shipped prior: F1"),
    )
    for name in names or (*SIX, *SEVEN, *REVIEWS, *OTHERS):
        table, truth = labelled_table(name)
        with held_out_prior(name):
            found = run(name, table)
        scores = *pair_scores(found.entity, truth)[::2], pair_scores(greedy(found), truth)[2]
        merges = len(table) - found.entity.max() - 1
        wrong = round(agreement(found.entity, truth)[1].sum())
        counts = (f"{each:,}" for each in (merges, wrong, found.false_merges.of(merges)))
        shares = (f"{each:.3f}" for each in (*scores, *sure_merges(found, truth)))
        print_row(name, *shares, *counts, f"{pair_scores(run(name, table).entity, truth)[2]:.3f}")


def lone(names):
    """Tables without duplicates: the first record of each entity."""
    print_header("Set", "Rows", "Merged", "Share")
    shares = []
    for name in names or ("mailing_list", *SIX, *SEVEN, *REVIEWS, *OTHERS):
        table, truth = labelled_table(name)
        table = table.take(np.sort(np.unique(truth, return_index=True)[1]))
        with held_out_prior(name):
            merged = len(table) - run(name, table).entity.max() - 1
        shares.append(merged / len(table))
        print_row(name, f"{len(table):,}", f"{merged:,}", f"{shares[-1]:.2%}")
    print_row("Mean", "", "", f"{np.mean(shares):.2%}")


def ordinary(names):
    """Everyday tables with planted copies. A row is lost if it is merged, and is no copy."""
    print_header("Table", "Rows are", "Rows lost", "Copies found", "Confident merges", "Right")
    paths, figures = sorted((SHARED / "data/er/ordinary").glob("*.csv.gz")), []
    for name in names or [path.name.removesuffix(".csv.gz") for path in paths[: sized(None, 1)]]:
        table, truth = labelled_table(f"ordinary/{name}")
        with held_out_prior(f"ordinary/{name}"):
            found = run(name, table)
        sure = np.where(found.confidence >= SURE, found.entity, len(truth) + np.arange(len(truth)))
        wrong, missed = (
            agreement(*e)[1].sum() for e in ((found.entity, truth), (truth, found.entity))
        )
        distinct, merges = truth.max() + 1, len(truth) - len(np.unique(sure))
        right = merges - round(agreement(sure, truth)[1].sum())
        figures.append((wrong / distinct, 1 - missed / (len(truth) - distinct), merges, right))
        print_row(
            name, found.matcher.rows.kind, *(f"{e:.2%}" for e in figures[-1][:2]), merges, right
        )
    shares, counts = np.array(figures)[:, :2], np.array(figures)[:, 2:].astype(int)
    print_row("Mean, or sum", "", *(f"{e:.2%}" for e in shares.mean(axis=0)), *counts.sum(axis=0))


def seeds(names):
    print_header("Set", "Least F1 of five seeds", "Greatest", "Spread")
    for name in names or (*SIX, *SEVEN, *REVIEWS, *OTHERS):
        table, truth = labelled_table(name)
        with held_out_prior(name):
            f1 = [pair_scores(run(name, table, seed=seed).entity, truth)[2] for seed in SEEDS]
        print_row(name, *(f"{each:.3f}" for each in (min(f1), max(f1), np.ptp(f1))))


def bounds(names):
    """What each bound is worth: the pairs that it holds down, which the prior would match."""
    counts = {(each.reason, each.log_odds): np.zeros(2, int) for each in BOUNDS}
    for name in names or (*SIX, *SEVEN, *REVIEWS, *OTHERS):
        table, truth = labelled_table(name)
        with held_out_prior(name):
            found = run(name, table)
        matcher, candidates = found.matcher, found.prepared.candidates
        rows = compare_all(candidates, found.scored.pairs, 1)
        summary = matcher.summary(rows, candidates.rarity.log_entity_count)
        log_odds, same = (
            matcher.alone.prior(summary) - matcher.shift,
            np.ptp(truth[found.pairs], axis=1) == 0,
        )
        for bound, applies in bounds_of(summary, matcher.columns):
            held = applies & (log_odds > max(bound.log_odds, 0))
            counts[bound.reason, bound.log_odds] += np.bincount(same[held], minlength=2)
    print_header("Bound", "Log odds", "False matches held down", "True ones")
    for (reason, log_odds), own in counts.items():
        print_row(reason, log_odds, *(f"{each:,}" for each in own))


def labelled(found, pairs, truth, asked=False, learn=False):
    return answer(found, Answers(pairs, truth[pairs[:, 0]] == truth[pairs[:, 1]], asked), learn)


def asked(found, truth, count):
    """The truth answers the questions that `saltus coref label` would ask."""
    for _ in range(count // BATCH):
        pairs = np.vstack([found.answers.pairs, questions(found, BATCH)])
        found = labelled(found, pairs, truth, asked=True)
    return found


def answers(names):
    print_header("Set", "No labels", f"{ANSWERS} answers", "All labels", "Share of the way")
    for name in names or LABELLED:
        table, truth = labelled_table(name)
        with held_out_prior(name):
            found = run(name, table)
            before = pair_scores(found.entity, truth)[2]
            after = pair_scores(asked(found, truth, ANSWERS).entity, truth)[2]
        full = np.mean([one_fold(name, None, fold)[0] for fold in FOLDS])
        share = f"{(after - before) / (full - before):.2f}" if full > before else ""
        print_row(name, f"{before:.3f}", f"{after:.3f}", f"{full:.3f}", share)


def few(names):
    """Ten true labels, chosen in five ways: the worst change in precision, and what else moved.

    The last column is the worst change in F1 from training on more labels, all of wrong pairs.
    """
    heads = "Worst change", "Mean change", "Other entities changed", f"{ANSWERS} corrections"
    print_header("Set", "Precision", *heads)
    for name in names or (*SIX, *SEVEN, *REVIEWS, *OTHERS):
        table, truth = labelled_table(name)
        with held_out_prior(name):
            found = run(name, table)
        pairs, rng = found.pairs, np.random.default_rng(0)
        same, joined = (np.ptp(each[pairs], axis=1) == 0 for each in (truth, found.entity))
        near = found.log_odds > -4
        kinds = near, near & same & ~joined, ~same & joined, near & (same != joined)
        drawn = [rng.permutation(pairs[each])[:FEW] for each in kinds for _ in range(sized(3, 1))]
        results = [asked(found, truth, FEW), *(labelled(found, each, truth) for each in drawn)]
        before = pair_scores(found.entity, truth)[0]
        changes = [pair_scores(each.entity, truth)[0] - before for each in results]
        others = max(bystanders(found.entity, each) for each in results)
        with held_out_prior(name):
            errors = [rng.permutation(pairs[each])[:ANSWERS] for each in kinds[1:]]
            fixed = [labelled(found, each, truth, learn=True) for each in errors]
        f1 = [pair_scores(each.entity, truth)[2] for each in (found, *fixed)]
        shifts = (f"{each:+.4f}" for each in (min(changes), np.mean(changes)))
        print_row(name, f"{before:.3f}", *shifts, others, f"{min(f1[1:]) - f1[0]:+.4f}")


def bystanders(before, found):
    """Count the earlier entities that changed, though they held no labelled record."""
    changed = before[agreement(before, found.entity)[0] < 1]
    return len(np.setdiff1d(changed, before[found.answers.pairs]))


def previous(names):
    print_header("Set", "Full run", "1% added", "Difference")
    for name in names or SIX:
        table, truth = labelled_table(name)
        old = len(table) * 99 // 100
        first = run(name, table.take(np.arange(old)))
        start = np.r_[first.entity, np.full(len(table) - old, -1)]
        runs = run(name, table), run(name, table, model=first.model, start=start)
        full, added = (pair_scores(each.entity, truth)[2] for each in runs)
        print_row(name, f"{full:.4f}", f"{added:.4f}", f"{added - full:+.4f}")


def lookup(names):
    """The last 1% are looked up in a run on the rest, and join an entity from even odds.

    The run on the rest learns other weights, so it is repeated with the full run's model.
    """
    print_header("Set", "Full run", "1% looked up", "Difference", "With the full run's model")
    for name in names or (*SIX, *SEVEN, *REVIEWS, *OTHERS):
        table, truth = labelled_table(name)
        is_old = np.arange(len(table)) < len(table) * 99 // 100
        source = "source" if name in (*BY_SOURCE, *CLEAN) else None
        flags, scores = {"id": "id", "ignore": "cluster", "source": source}, []
        with held_out_prior(name), tempfile.TemporaryDirectory() as folder:
            saved = Path(folder, "model")
            full = entities(saltus_coref.dedupe(table, save_model=saved, **flags))
            for model in (None, saved):
                found = saltus_coref.dedupe(table.take(is_old), model=model, **flags)
                placed = saltus_coref.lookup(table.take(~is_old), found, model=model, **flags)
                scores.append(pair_scores(np.r_[entities(found), entities(placed)], truth)[2])
        whole = pair_scores(full, truth)[2]
        print_row(name, f"{whole:.4f}", f"{scores[0]:.4f}", *(f"{e - whole:+.4f}" for e in scores))


def entities(table):
    """A record with no entity gets one of its own."""
    return np.array([int(each or 2**30 + at) for at, each in enumerate(table.column("entity"))])


if __name__ == "__main__":
    tables = {
        each.__name__: each
        for each in (accuracy, lone, ordinary, seeds, bounds, answers, few, previous, lookup)
    }
    if len(sys.argv) < 2 or sys.argv[1] not in tables:
        sys.exit(__doc__)
    tables[sys.argv[1]](sys.argv[2:])
