"""Reads and checks all that a command was given, and hands it to the engine."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np
import pyarrow as pa

import saltus
from saltus_coref.deduplication.inputs.combining import Choice, choices_of
from saltus_coref.deduplication.inputs.names import Names
from saltus_coref.deduplication.inputs.overrides import overrides_of
from saltus_coref.deduplication.inputs.previous import History, continue_from
from saltus_coref.deduplication.inputs.records import Records, read_records
from saltus_coref.deduplication.inputs.rules import Rules, has_rules, read_rules, values_of
from saltus_coref.deduplication.inputs.sources import Clean, clean_sources
from saltus_coref.deduplication.labels.files import Label, Labels, read_labels
from saltus_coref.deduplication.labels.implications import check_contradictions
from saltus_coref.deduplication.settings import Settings
from saltus_coref.domain.models import matcher_of
from saltus_coref.matching.arrays import Array
from saltus_coref.matching.scoring.storage import threshold_of
from saltus_coref.pipeline.answering import answer
from saltus_coref.pipeline.local import budget_of, resolve_task
from saltus_coref.pipeline.resolution import Answers, Constraints, Resolution, Task
from saltus_coref.pipeline.stages import Request, choose_columns
from saltus_coref.pipeline.versions import with_versions_merged


@attrs.frozen(eq=False)
class Job:
    settings: Settings
    records: Records
    names: Names
    labels: Labels
    clean: Clean | None
    history: History | None
    task: Task
    rules: Rules
    choices: Mapping[str, Choice]  # for --combine, by column

    @property
    def model(self) -> saltus.Model | None:
        return self.task.request.model

    def answers(self, *more: Label) -> Answers:
        """Return the labels in an order of their own, so that the file's does not matter."""
        asked: dict[tuple[int, int, bool], bool] = defaultdict(bool)
        for each in (*self.labels.pairs, *more):
            if each.same is not None and each.first != each.second:
                asked[min(each[:2]), max(each[:2]), each.same] |= each.asked
        rows = np.array(sorted((*k, v) for k, v in asked.items()), np.int64).reshape(-1, 4)
        return Answers(rows[:, :2], rows[:, 2] == 1, rows[:, 3] == 1)

    def resolve(self) -> Resolution:
        found = answer(resolve_task(self.task), self.answers(), self.settings.learn_from_labels)
        return with_versions_merged(found) if self.settings.merge_versions else found


def prepare(data: Any, settings: Settings) -> Job:
    model = load_model(settings)
    records, history = read_records(data, settings), None
    if settings.previous is not None:
        records, history = continue_from(settings.previous, records, settings.drop_missing)
    names, clean = Names(records), clean_sources(records, settings.unique_within)
    labels = Labels() if settings.labels is None else read_labels(settings.labels, names)
    choices, (task, rules) = choices_of(records, settings), task_for(records, settings, model)
    check_contradictions(labels, clean, names, rules)
    if clean is not None:
        task = attrs.evolve(task, constraints=task.constraints._replace(clean=clean.number))
    if history is not None:
        reopen = _overrules(task.request)
        task = attrs.evolve(task, start=_renumbered(history.before), reopen=reopen)
    return Job(settings, records, names, labels, clean, history, task, rules, choices)


def request_for(records: Records, settings: Settings, model: saltus.Model | None) -> Request:
    overrides = overrides_of(records, settings, matcher_of(model).columns if model else None)
    if model and overrides.rows not in ("", model.settings.get("rows")):
        raise saltus.InputError(
            f"--rows {overrides.rows}: the model did not learn its weights with that kind of row. "
            "Leave out --rows or --model."
        )
    return Request(
        ignore=[column for column in records.left_out if column != records.source_column],
        source=records.source_column,
        model=model,
        overrides=overrides,
        threshold=settings.threshold and float(settings.threshold),
        seed=settings.seed,
        time_limit=settings.time_limit,
    )


def task_for(
    records: Records, settings: Settings, model: saltus.Model | None
) -> tuple[Task, Rules]:
    table, request = records.table, request_for(records, settings, model)
    rules = Rules(len(table))
    if has_rules(settings, model):
        columns = choose_columns(table, request)[0]
        rules = read_rules(table, settings, model, columns, request.overrides.maps)
    if model is not None:  # it compares its own columns, but a blank is no evidence
        for column in request.ignore:
            table = table.with_column(column, pa.nulls(len(table), pa.string()))
    constraints = Constraints(None, values_of(rules.must_agree), values_of(rules.same_if))
    return Task(table, request, constraints, budget_of(request, settings.workers)), rules


def _overrules(request: Request) -> bool:
    """Say whether the flags ask for other entities than a previous run may have found."""
    if request.model is None:
        return request.threshold is not None or any(request.overrides)
    return request.threshold not in (None, threshold_of(request.model.settings))


def load_model(settings: Settings) -> saltus.Model | None:
    model = settings.model
    if model is None:
        return None
    model = model if isinstance(model, saltus.Model) else saltus.Model.load(model)
    if model.domain != "coref":
        raise saltus.InputError(
            f"{model.name}: this is a model of {model.domain}, not of coref. "
            "Make one with `saltus dedupe --save-model`."
        )
    return model


def _renumbered(before: Array) -> Array:
    """Close the gaps between ids, which grow with every run. -1 stays."""
    return np.unique(np.append(before, -1), return_inverse=True)[1][:-1] - 1
