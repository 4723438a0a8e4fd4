"""The one way in which snapshots are read and written, by LangGraph and by everything else.

A snapshot holds the whole state, and a piece takes a few steps for each section. If the snapshots of a long
draft held its sections, the store would grow with the square of its length. So they hold digests, and each
version of a section is one row of the journal, which goes when the thread does.
"""

import hashlib
import json
import zlib
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial
from typing import Any, cast

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, Checkpoint, CheckpointTuple
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.constants import START

from agency.errors import StoreError
from agency.store.journal import Journal
from agents.upgrade import upgraded

MOST_INLINE = 12
"""A draft with no more sections stays in its snapshots, where it can be read."""
PACKED, PACK_FROM = "+zlib", 8_000


class Serializer(JsonPlusSerializer):
    """It is strict, and packs large snapshots."""

    def __init__(self) -> None:
        super().__init__(allowed_msgpack_modules=None)

    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        kind, data = super().dumps_typed(obj)
        return (kind + PACKED, zlib.compress(data, 3)) if len(data) >= PACK_FROM else (kind, data)

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        kind, payload = data
        try:
            plain = zlib.decompress(payload) if kind.endswith(PACKED) else payload
            return super().loads_typed((kind.removesuffix(PACKED), plain))
        except (ValueError, zlib.error) as error:
            raise StoreError(f"A snapshot in the store is damaged ({error}). Restore a backup.") from error


class SnapshotSaver(BaseCheckpointSaver[Any]):
    """Upgrades this program's snapshots as they are read. Another's, in the same store, pass untouched."""

    def __init__(self, inner: BaseCheckpointSaver[Any], journal: Journal) -> None:
        super().__init__(serde=inner.serde)
        self.inner, self._journal = inner, journal

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        saved = self.inner.get_tuple(config)
        return saved and self._read(saved)

    def list(self, config: RunnableConfig | None, **options: Any) -> Generator[CheckpointTuple, None, None]:
        # A listing holds its saver's lock until it is closed.
        with closing(cast(Any, self.inner.list(config, **options))) as listing:
            yield from map(self._read, listing)

    def put(self, config: RunnableConfig, checkpoint: Checkpoint, metadata: Any, new_versions: Any) -> Any:
        stored = partial(_at_sections, self._put_away, config)
        values = {name: stored(name, value) for name, value in checkpoint["channel_values"].items()}
        return self.inner.put(config, {**checkpoint, "channel_values": values}, metadata, new_versions)

    def put_writes(self, config: RunnableConfig, writes: Any, task_id: str, task_path: str = "") -> None:
        writes = [(name, _at_sections(self._put_away, config, name, value)) for name, value in writes]
        self.inner.put_writes(config, writes, task_id, task_path)

    def delete_thread(self, thread_id: str) -> None:
        self.inner.delete_thread(thread_id)

    def get_next_version(self, current: Any, channel: None) -> Any:
        return self.inner.get_next_version(current, channel)

    def _read(self, saved: CheckpointTuple) -> CheckpointTuple:
        if "agency_thread" not in saved.metadata:
            return saved
        whole = partial(_at_sections, self._fetch, saved.config)
        values = {name: whole(name, value) for name, value in saved.checkpoint["channel_values"].items()}
        writes = [(task, name, whole(name, value)) for task, name, value in saved.pending_writes or ()]
        if not is_current(saved):
            # A snapshot that takes in a state holds it apart from the fields, which may be half written.
            values, writes = upgraded(values.get(START, values)), []
        checkpoint: Checkpoint = {**saved.checkpoint, "channel_values": values}
        return saved._replace(checkpoint=checkpoint, pending_writes=writes)

    def _put_away(self, thread: str, sections: Sequence[Any]) -> Sequence[Any]:
        if len(sections) <= MOST_INLINE:
            return sections
        keys = [f"section {hashlib.sha256(json.dumps(each).encode()).hexdigest()[:16]}" for each in sections]
        self._journal.add_new(thread, dict(zip(keys, sections, strict=True)))
        return keys

    def _fetch(self, thread: str, held: Sequence[Any]) -> Sequence[Any]:
        if not (held and isinstance(held[0], str)):
            return held
        bodies = self._journal.bodies(thread, held)
        if not bodies.keys() >= set(held):
            raise StoreError(f"Thread {thread} has lost sections of its draft. Restore a backup.")
        return [bodies[key] for key in held]


def is_current(saved: CheckpointTuple) -> bool:
    """Otherwise the graph cannot carry on from it, and must take in the whole upgraded state again."""
    return "version" in saved.checkpoint["channel_versions"]


def _at_sections(change: Callable[[str, Any], Any], config: RunnableConfig, field: str, value: Any) -> Any:
    """The value of a field, with its sections changed. Before 0.3.0 they were a field of their own."""
    thread = config["configurable"]["thread_id"]
    if field == "piece":
        return {**value, "sections": change(thread, value["sections"])}
    return change(thread, value) if field == "sections" else value
