"""Spreading work over forked processes, which talk through pipes and create no file."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeVar

from solpi_doctor.system.collector import leave_inherited_objects_alone
from solpi_doctor.system.signals import ENDING_SIGNALS, uninterrupted

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.process import BaseProcess

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[int, int], None]

_MOST_WORKERS = 8
_ITEMS_PER_WORKER = 4
# With a second item waiting, a worker does not idle while its answer is read.
_IN_FLIGHT = 2


def map_in_processes(
    work: Callable[[Item], Result], items: Sequence[Item], progress: Progress | None = None
) -> list[Result]:
    with in_processes(work, items, progress) as results:
        return list(results)


@contextmanager
def in_processes(
    work: Callable[[Item], Result], items: Sequence[Item], progress: Progress | None = None
) -> Iterator[Iterator[Result]]:
    """The results in order, as they come. Leaving the block ends the work that is left.

    `progress` is told how many items are done, and of how many.
    """
    with ExitStack() as stack:
        results: Iterator[Result] = map(work, items)
        workers = _worker_count(len(items))
        if workers > 1:
            pipes = _start(stack, workers, work, items)
            results = _in_order(_answers(pipes, len(items)), len(items))
        yield _telling(progress, results, len(items)) if progress else results


def _telling(progress: Progress, results: Iterator[Result], total: int) -> Iterator[Result]:
    for done in range(total):
        progress(done, total)
        yield next(results)


def _in_order(answers: Iterator[tuple[int, Result]], total: int) -> Iterator[Result]:
    arrived: dict[int, Result] = {}
    for wanted in range(total):
        while wanted not in arrived:
            index, result = next(answers)
            arrived[index] = result
        yield arrived.pop(wanted)


def _worker_count(items: int) -> int:
    # Forking is safe only on Linux, and only while no other thread can hold a lock.
    if sys.platform == "linux" and threading.active_count() == 1:
        return min(len(os.sched_getaffinity(0)), _MOST_WORKERS, items // _ITEMS_PER_WORKER)
    return 1


def _start(
    stack: ExitStack, count: int, work: Callable[[Item], object], items: Sequence[Item]
) -> list["Connection"]:
    import multiprocessing

    # Typed loosely, since Windows has no such context.
    context: Any = multiprocessing.get_context("fork")
    pipes: list[Connection] = []
    for _ in range(count):
        ours, theirs = context.Pipe()
        pipes.append(stack.enter_context(ours))
        worker = context.Process(target=_serve, args=(theirs, pipes, work, items), daemon=True)
        with theirs, uninterrupted():
            worker.start()
            stack.callback(_stop, worker)
    return pipes


def _answers(pipes: list["Connection"], total: int) -> Iterator[tuple[int, Any]]:
    from multiprocessing.connection import wait

    waiting = iter(range(total))
    for pipe, index in zip(pipes * _IN_FLIGHT, waiting, strict=False):
        pipe.send(index)
    while True:
        ready = wait(pipes)
        for pipe in (pipe for pipe in pipes if pipe in ready):
            try:
                done, result, error = pipe.recv()
                if (following := next(waiting, None)) is not None:
                    pipe.send(following)
            except (EOFError, OSError):
                raise RuntimeError("A worker process was killed before it had finished.") from None
            if error:
                raise error
            yield done, result


def _serve(
    pipe: "Connection",
    parents_ends: list["Connection"],
    work: Callable[[Item], object],
    items: Sequence[Item],
) -> None:
    # The parent ends its workers. If it is killed outright, they see their pipes close.
    for number in ENDING_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    for end in parents_ends:
        end.close()
    leave_inherited_objects_alone()
    with suppress(EOFError, OSError):
        while True:
            index = pipe.recv()
            try:
                answer: tuple[object, Exception | None] = (work(items[index]), None)
            except Exception as error:
                answer = (None, error)
            pipe.send((index, *answer))


def _stop(worker: "BaseProcess") -> None:
    with uninterrupted():
        worker.kill()
        worker.join()
        worker.close()
