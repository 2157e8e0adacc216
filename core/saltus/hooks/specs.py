"""The hooks. Each runs once, when plugins load, and must neither read data nor compile."""

from collections.abc import Iterable

import click
import pluggy

from saltus.factors.template import FactorTemplate
from saltus.metrics.metric import Metric
from saltus.moves.mapping import Mapping
from saltus.moves.proposer import Proposer
from saltus.parts.column_kind import ColumnKind
from saltus.parts.domain import Domain
from saltus.parts.executor import Scheduler
from saltus.parts.learner import Learner
from saltus.parts.strategy import Strategy
from saltus.parts.structure import Structure
from saltus.parts.table_writer import TableWriter

hookspec = pluggy.HookspecMarker("saltus")
hookimpl = pluggy.HookimplMarker("saltus")


@hookspec
def saltus_domains() -> Iterable[Domain]:  # type: ignore[empty-body]
    """Return domains. Each gets the verbs train, run, evaluate and discover."""


@hookspec
def saltus_structures() -> Iterable[Structure]:  # type: ignore[empty-body]
    """Return structures, whose proposers and mappings serve the domains that name them."""


@hookspec
def saltus_strategies() -> Iterable[Strategy]:  # type: ignore[empty-body]
    """Return strategies, which spend a budget."""


@hookspec
def saltus_proposers() -> Iterable[Proposer]:  # type: ignore[empty-body]
    """Return proposers."""


@hookspec
def saltus_mappings() -> Iterable[Mapping]:  # type: ignore[empty-body]
    """Return mappings."""


@hookspec
def saltus_factor_templates() -> Iterable[FactorTemplate]:  # type: ignore[empty-body]
    """Return factor templates."""


@hookspec
def saltus_metrics() -> Iterable[Metric]:  # type: ignore[empty-body]
    """Return metrics."""


@hookspec
def saltus_learners() -> Iterable[Learner]:  # type: ignore[empty-body]
    """Return learners."""


@hookspec
def saltus_schedulers() -> Iterable[Scheduler]:  # type: ignore[empty-body]
    """Return schedulers, which `--scheduler ADDRESS` chooses among by the address's scheme."""


@hookspec
def saltus_column_kinds() -> Iterable[ColumnKind]:  # type: ignore[empty-body]
    """Return kinds of column, for the domains that read tables."""


@hookspec
def saltus_table_writers() -> Iterable[TableWriter]:  # type: ignore[empty-body]
    """Return table writers, which write marginals and the states of composed domains."""


@hookspec
def saltus_commands() -> Iterable[click.Command]:  # type: ignore[empty-body]
    """Return commands. Groups that have the same name are merged."""


GIVES: dict[str, type] = {
    "saltus_domains": Domain,
    "saltus_structures": Structure,
    "saltus_strategies": Strategy,
    "saltus_proposers": Proposer,
    "saltus_mappings": Mapping,
    "saltus_factor_templates": FactorTemplate,
    "saltus_metrics": Metric,
    "saltus_learners": Learner,
    "saltus_schedulers": Scheduler,
    "saltus_column_kinds": ColumnKind,
    "saltus_table_writers": TableWriter,
    "saltus_commands": click.Command,
}
