"""Fast search in structured prediction. The names here are the whole public API."""

from importlib.metadata import version as _version

from saltus.compiler.kernel import kernel, unchecked_kernel
from saltus.compiler.routine import Routine, execute
from saltus.compiler.struct import Struct, pointer, python_only, struct
from saltus.composition.compose import compose
from saltus.discovery.discovery import rank_options
from saltus.discovery.outcome import Discovery
from saltus.discovery.ranking import Candidate
from saltus.errors import InputError, PluginError
from saltus.factors.adjacency import Adjacency
from saltus.factors.carried import carried_factors
from saltus.factors.easy import chain_factors, joint_factors, pairwise_factors, unary_factors
from saltus.factors.features import Features
from saltus.factors.gains import Affinities, FactorTables
from saltus.factors.list_costs import (
    adjacent_factors,
    in_use_factors,
    left_out_factors,
    load_factors,
)
from saltus.factors.scorer import Scorer
from saltus.factors.template import Edges, FactorTemplate
from saltus.factors.totals import total_factors
from saltus.factors.whole_lists import list_factors
from saltus.files.drafts import replacing
from saltus.files.model import Model
from saltus.files.outputs import check_outputs
from saltus.files.plots import check_plot
from saltus.files.reading import read_bytes
from saltus.files.text import as_utf8, using_encoding
from saltus.files.transaction import transaction
from saltus.hooks.connecting import connect
from saltus.hooks.registry import installed, plugin_faults, using
from saltus.hooks.specs import hookimpl
from saltus.learning.training import Training
from saltus.metrics.accuracy import accuracy_metric
from saltus.metrics.metric import Metric
from saltus.metrics.partitions import partition_metrics
from saltus.moves.action import Action
from saltus.moves.agenda import Agenda
from saltus.moves.mapping import Link, Mapping
from saltus.moves.move import Move
from saltus.moves.option import Option
from saltus.moves.proposer import Proposer
from saltus.moves.raters import Rater
from saltus.parts.column_kind import ColumnKind
from saltus.parts.domain import Domain
from saltus.parts.executor import Executor, Scheduler
from saltus.parts.learner import Learner
from saltus.parts.process import DecisionProcess, Episode
from saltus.parts.schedule import Schedule
from saltus.parts.setting import Setting
from saltus.parts.stage import Stage
from saltus.parts.strategy import Strategy
from saltus.parts.structure import Structure
from saltus.parts.table_writer import TableWriter
from saltus.progress import progress
from saltus.racing.race import Race
from saltus.sampling.posterior import Posterior
from saltus.sampling.sampling import Sampling
from saltus.search.ban import Ban
from saltus.search.chain import Chain
from saltus.search.library import save_options
from saltus.search.loop import Loop
from saltus.search.options_in_use import load_options
from saltus.search.problem import Problem
from saltus.search.result import Result
from saltus.search.search import Search
from saltus.search.states import State
from saltus.search.temperature import temperature_for
from saltus.search.trajectory import Trajectory
from saltus.search.trajectory_file import load_trajectories, save_trajectories
from saltus.state.caches import FloatCache, IntCache
from saltus.state.distances import Distances
from saltus.state.edits import Edits
from saltus.state.lists import Lists
from saltus.state.partition import Partition
from saltus.state.relation import Relation
from saltus.state.runs import Runs
from saltus.state.variables import Variables
from saltus.state.world import World
from saltus.threads import in_parallel
from saltus.verbs import discover, evaluate, race, run, sample, shipped_model, train

__version__ = _version("saltus")
__all__ = [
    "Action",
    "Adjacency",
    "Affinities",
    "Agenda",
    "Ban",
    "Candidate",
    "Chain",
    "ColumnKind",
    "DecisionProcess",
    "Discovery",
    "Distances",
    "Domain",
    "Edges",
    "Edits",
    "Episode",
    "Executor",
    "FactorTables",
    "FactorTemplate",
    "Features",
    "FloatCache",
    "InputError",
    "IntCache",
    "Learner",
    "Link",
    "Lists",
    "Loop",
    "Mapping",
    "Metric",
    "Model",
    "Move",
    "Option",
    "Partition",
    "PluginError",
    "Posterior",
    "Problem",
    "Proposer",
    "Race",
    "Rater",
    "Relation",
    "Result",
    "Routine",
    "Runs",
    "Sampling",
    "Schedule",
    "Scheduler",
    "Scorer",
    "Search",
    "Setting",
    "Stage",
    "State",
    "Strategy",
    "Struct",
    "Structure",
    "TableWriter",
    "Training",
    "Trajectory",
    "Variables",
    "World",
    "accuracy_metric",
    "adjacent_factors",
    "as_utf8",
    "carried_factors",
    "chain_factors",
    "check_outputs",
    "check_plot",
    "compose",
    "connect",
    "discover",
    "evaluate",
    "execute",
    "hookimpl",
    "in_parallel",
    "in_use_factors",
    "installed",
    "joint_factors",
    "kernel",
    "left_out_factors",
    "list_factors",
    "load_factors",
    "load_options",
    "load_trajectories",
    "pairwise_factors",
    "partition_metrics",
    "plugin_faults",
    "pointer",
    "progress",
    "python_only",
    "race",
    "rank_options",
    "read_bytes",
    "replacing",
    "run",
    "sample",
    "save_options",
    "save_trajectories",
    "shipped_model",
    "struct",
    "temperature_for",
    "total_factors",
    "train",
    "transaction",
    "unary_factors",
    "unchecked_kernel",
    "using",
    "using_encoding",
]
