"""The one way in which snapshots are read and written, by LangGraph and by everything else."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any, cast

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, Checkpoint, CheckpointTuple
from langgraph.constants import START

from agency.store.sections import Sections
from agents.upgrade import upgraded


class UpgradingSaver(BaseCheckpointSaver[Any]):
    """Upgrades this program's snapshots as they are read. Another's, in the same store, pass untouched."""

    def __init__(self, inner: BaseCheckpointSaver[Any], sections: Sections) -> None:
        super().__init__(serde=inner.serde)
        self.inner, self._sections = inner, sections

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        saved = self.inner.get_tuple(config)
        return saved and self._read(saved)

    def list(self, config: RunnableConfig | None, **options: Any) -> Iterator[CheckpointTuple]:
        # A listing holds its saver's lock until it is closed.
        with closing(cast(Any, self.inner.list(config, **options))) as listing:
            yield from map(self._read, listing)

    def put(
        self, config: RunnableConfig, checkpoint: Checkpoint, metadata: Any, new_versions: Any
    ) -> RunnableConfig:
        values = dict(_at_sections(self._sections.put_away, config, checkpoint["channel_values"].items()))
        return self.inner.put(config, {**checkpoint, "channel_values": values}, metadata, new_versions)

    def put_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        self.inner.put_writes(
            config, _at_sections(self._sections.put_away, config, writes), task_id, task_path
        )

    def delete_thread(self, thread_id: str) -> None:
        self.inner.delete_thread(thread_id)

    def get_next_version(self, current: Any, channel: None) -> Any:
        return self.inner.get_next_version(current, channel)

    def _read(self, saved: CheckpointTuple) -> CheckpointTuple:
        if "agency_thread" not in saved.metadata:
            return saved
        fetched = partial(_at_sections, self._sections.fetch, saved.config)
        values = dict(fetched(saved.checkpoint["channel_values"].items()))
        writes = [(task, *each) for task, *write in saved.pending_writes or () for each in fetched([write])]
        if not is_current(saved):
            # A snapshot that takes in a state holds it apart from the fields, which may be half written.
            values, writes = upgraded(values.get(START, values)), []
        return saved._replace(
            checkpoint={**saved.checkpoint, "channel_values": values}, pending_writes=writes
        )


def is_current(saved: CheckpointTuple) -> bool:
    """Otherwise the graph cannot carry on from it, and must take in the whole upgraded state again."""
    return "version" in saved.checkpoint["channel_versions"]


def _at_sections(
    change: Callable[[str, Any], Any], config: RunnableConfig, fields: Iterable[Sequence[Any]]
) -> list[tuple[str, Any]]:
    thread = config["configurable"]["thread_id"]

    def changed(name: str, value: Any) -> Any:
        if name == "piece":
            return {**value, "sections": change(thread, value["sections"])}
        return change(thread, value) if name == "sections" else value

    return [(name, changed(name, value)) for name, value in fields]
