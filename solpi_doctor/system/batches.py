"""Parallel work whose consumer may need only the first few results."""

from collections.abc import Callable, Iterator, Sequence

from solpi_doctor.system.parallel import Item, Result, map_in_processes

_GROWTH = 4


def in_batches(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """The results in order. Each batch is larger than the last, and begun only when needed."""
    start, size = 0, 2 * _GROWTH
    while start < len(items):
        yield from map_in_processes(work, items[start : start + size])
        start, size = start + size, size * _GROWTH
