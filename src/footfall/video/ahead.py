"""Run an iterator on another thread, a bounded way ahead of its consumer."""

from collections.abc import Generator, Iterator
from itertools import islice
from queue import Queue
from threading import Event, Thread
from typing import TypeVar

_Item = TypeVar("_Item")


def ahead(items: Iterator[_Item], batch: int = 8, batches: int = 16) -> Generator[_Item, None, None]:
    """Yield `items`, and raise what it raises. They cross in batches, as each hand-over costs a thread switch."""
    queue: Queue[list[_Item] | BaseException] = Queue(batches)
    stop = Event()

    def produce() -> None:
        try:
            while not stop.is_set() and (made := list(islice(items, batch))):
                queue.put(made)
            queue.put([])
        except BaseException as error:
            queue.put(error)

    producer = Thread(target=produce, name="footfall-decode", daemon=True)
    producer.start()
    try:
        while made := queue.get():
            if isinstance(made, BaseException):
                raise made
            yield from made
    finally:
        stop.set()
        while producer.is_alive():
            if not queue.empty():
                queue.get()
            producer.join(0.01)
