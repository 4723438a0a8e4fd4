"""Sharing out numbered items, such as sentences, among requests."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

T = TypeVar("T")


def batches(
    items: Iterable[T], parts: Callable[[T], Mapping[Any, int]], tokens: float, most: int = 0
) -> Iterator[list[T]]:
    """In order, within `tokens`, and at `most` so many. An item that is too large comes alone.

    `parts` gives the tokens of all that an item brings to a request. A part that two items bring counts once.
    """
    batch, held = list[T](), dict[Any, int]()
    for item in items:
        own = parts(item)
        if batch and (len(batch) == most or sum({**held, **own}.values()) > tokens):
            yield batch
            batch, held = [], {}
        batch.append(item)
        held.update(own)
    if batch:
        yield batch
