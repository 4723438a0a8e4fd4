"""The one way in which snapshots are read, by LangGraph and by everything else."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any, cast

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.constants import START

from agents.upgrade import upgraded, upgraded_field


class UpgradingSaver(BaseCheckpointSaver[Any]):
    """Upgrades this program's snapshots as they are read. Another's, in the same store, pass untouched."""

    def __init__(self, inner: BaseCheckpointSaver[Any]) -> None:
        super().__init__(serde=inner.serde)
        self.inner = inner

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        saved = self.inner.get_tuple(config)
        return saved and _upgraded(saved)

    def list(self, config: RunnableConfig | None, **options: Any) -> Iterator[CheckpointTuple]:
        # A listing holds its saver's lock until it is closed.
        with closing(cast(Any, self.inner.list(config, **options))) as listing:
            yield from map(_upgraded, listing)

    def put(self, *arguments: Any, **options: Any) -> RunnableConfig:
        return self.inner.put(*arguments, **options)

    def put_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        self.inner.put_writes(config, writes, task_id, task_path)

    def delete_thread(self, thread_id: str) -> None:
        self.inner.delete_thread(thread_id)

    def get_next_version(self, current: Any, channel: None) -> Any:
        return self.inner.get_next_version(current, channel)


def _upgraded(saved: CheckpointTuple) -> CheckpointTuple:
    if "agency_thread" not in saved.metadata:
        return saved
    values = upgraded(saved.checkpoint["channel_values"])
    if START in values:
        values[START] = upgraded(values[START])
    writes = [(task, name, upgraded_field(name, value)) for task, name, value in saved.pending_writes or ()]
    return saved._replace(checkpoint={**saved.checkpoint, "channel_values": values}, pending_writes=writes)
