"""Executors run tasks elsewhere. A scheduler is the part that gives one for an address."""

import pickle
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar, Protocol

import attrs

from saltus.parts.part import Part


class Executor(Protocol):
    """Runs functions on workers. A task may run more than once, so it must be pure.

    It may also have `halt`, to pass to a long task: `halt[0]` is true there once the task is no
    longer wanted.
    """

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Return a task. An argument that is a task, or a list of them, stands for its result."""

    def result(self, task: Any) -> Any:
        """Wait for a task, and return its result or raise its exception."""

    def everywhere(self, function: Callable[..., Any], *arguments: Any) -> Mapping[str, Any]:
        """Call a function once on each worker. Return the results by the workers' names."""


@attrs.frozen
class Scheduler(Part):
    """Serves the addresses that start with one of `schemes`, such as "tcp" in tcp://host:8786."""

    kind: ClassVar[str] = "scheduler"
    schemes: Sequence[str]
    connect: Callable[[str], AbstractContextManager[Executor]]


@attrs.frozen
class _Done:
    value: Any


def _sent(value: Any) -> Any:
    return pickle.loads(pickle.dumps(value))


def _received(argument: Any) -> Any:
    if isinstance(argument, _Done):
        return argument.value
    return list(map(_received, argument)) if type(argument) is list else _sent(argument)


class LocalExecutor:
    """Runs each task at once, on copies, so that what a cluster could not send fails here too."""

    def submit(self, function: Callable[..., Any], *arguments: Any) -> _Done:
        return _Done(_sent(_sent(function)(*map(_received, arguments))))

    def result(self, task: _Done) -> Any:
        return task.value

    def everywhere(self, function: Callable[..., Any], *arguments: Any) -> Mapping[str, Any]:
        return {"local": self.submit(function, *arguments).value}


LOCAL = Scheduler("local", ["local"], lambda address: nullcontext(LocalExecutor()))
