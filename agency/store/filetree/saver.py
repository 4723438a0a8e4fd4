"""A LangGraph checkpointer that keeps each checkpoint as files that people can read, grep and back up."""

import asyncio
import os
import re
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    WRITES_IDX_MAP,
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    get_checkpoint_metadata,
)
from langgraph.checkpoint.serde.base import SerializerProtocol

from agency.atomic import sync_folder
from agency.errors import StoreError
from agency.store.filetree import folder as folders
from agency.store.filetree import records
from agency.store.filetree.ids import encode
from agency.store.filetree.paths import CHECKPOINTS, WRITES, Address, Layout, clear

SEPARATOR = re.compile(r"[!\"#$&'()*+,\-.:;<=>?@\[\]^_`{|}~ ]{1,16}")
# A task, a channel, two separators and an index must fit in a name of 255 bytes.
NAME_PART_BYTES = 100


def _in_a_thread(method: str) -> Any:
    """The async form of a method."""

    async def run(self: object, *arguments: Any, **options: Any) -> Any:
        return await asyncio.to_thread(getattr(self, method), *arguments, **options)

    return run


class FileTreeSaver(BaseCheckpointSaver[int]):
    """Any number of processes may share a root, as long as only one at a time writes to a thread."""

    def __init__(
        self, root: str | os.PathLike[str], *, separator: str = "$$$", serde: SerializerProtocol | None = None
    ) -> None:
        if not SEPARATOR.fullmatch(separator):
            raise ValueError(f"The separator must be 1 to 16 punctuation marks, not / \\ or %: {separator!r}")
        super().__init__(serde=serde or records.ReadableSerializer())
        self.root = Path(root).resolve()
        self.separator = separator
        self._layout = Layout(self.root)

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        address = _address(config)
        with self._disk("read"):
            if address.checkpoint:
                return self._load(address)
            candidates = self._layout.newest_first(address.thread, address.namespace)
            return next(filter(None, map(self._load, candidates)), None)

    def list(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> Iterator[CheckpointTuple]:
        wanted = (config or {}).get("configurable", {})
        thread = str(wanted["thread_id"]) if "thread_id" in wanted else None
        only, end = wanted.get("checkpoint_id"), (before or {}).get("configurable", {}).get("checkpoint_id")
        with self._disk("read"):
            loaded = (
                self._load(address)
                for address in self._layout.newest_first(thread, wanted.get("checkpoint_ns"))
                if (not only or address.checkpoint == only) and (not end or address.checkpoint < end)
            )
            matches = (each for each in loaded if each and _matches(each.metadata, filter or {}))
            yield from islice(matches, limit)

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        parent = _address(config)
        address = replace(parent, checkpoint=checkpoint["id"])
        metadata = get_checkpoint_metadata(config, metadata)
        files = records.dump_checkpoint(self.serde, checkpoint, metadata, parent.checkpoint or None)
        with self._disk("write to"):
            # After a crash, the checkpoint that the thread resumes from may still be in its journal.
            for kind in CHECKPOINTS, WRITES:
                folders.settle(self._layout.folder(parent) / kind)
            folders.commit(self._layout.prepare(address) / CHECKPOINTS, lambda _: files)
        return address.config

    def put_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        indexes = [WRITES_IDX_MAP.get(channel, idx) for idx, (channel, _) in enumerate(writes)]
        task = self._name_part(task_id)
        files = {
            (idx, f"{task}{self._name_part(channel)}{idx}"): records.dump_write(
                self.serde, records.Write(task_id, task_path, channel, idx, indexes, value)
            )
            for idx, (channel, value) in zip(indexes, writes, strict=True)
        }

        def unsaved(names: Sequence[str]) -> dict[str, bytes]:
            """An error, interrupt or resume replaces the last one. Any other write is saved only once."""
            taken = {name.split(self.separator, 2)[-1] for name in names if name.startswith(task)}
            return {name: data for (idx, name), data in files.items() if idx < 0 or str(idx) not in taken}

        with self._disk("write to"):
            folders.commit(self._layout.prepare(_address(config)) / WRITES, unsaved)

    def delete_thread(self, thread_id: str) -> None:
        with self._disk("delete from"):
            self._layout.remove_thread(str(thread_id))

    def delete_for_runs(self, run_ids: Sequence[str]) -> None:
        wanted = set(map(str, run_ids))
        with self._disk("delete from"):
            for found in self.list(None) if wanted else ():
                if "run_id" in found.metadata and str(found.metadata["run_id"]) in wanted:
                    self._layout.remove(_address(found.config))

    def copy_thread(self, source_thread_id: str, target_thread_id: str) -> None:
        """The target appears whole or not at all, and must be new."""
        target = str(target_thread_id)
        staging = self._layout.staging(target)
        with self._disk("copy in"):
            if folders.entries(self._layout.thread_folder(target)):
                raise StoreError(f"Thread {target} already exists in {self.root}. Copy to a new id.")
            clear(staging.root)
            for address in self._layout.newest_first(str(source_thread_id)):
                for kind in CHECKPOINTS, WRITES:
                    copy = staging.prepare(replace(address, thread=target)) / kind
                    folders.copy(self._layout.folder(address) / kind, copy)
            if staging.root.exists():
                staging.thread_folder(target).rename(self._layout.thread_folder(target))
                sync_folder(self.root)
                clear(staging.root)

    def prune(self, thread_ids: Sequence[str], *, strategy: str = "keep_latest") -> None:
        if strategy not in ("keep_latest", "delete"):
            raise ValueError(f"The strategy must be 'keep_latest' or 'delete', not {strategy!r}")
        with self._disk("delete from"):
            for thread in map(str, thread_ids):
                if strategy == "delete":
                    self._layout.remove_thread(thread)
                for namespace in self._layout.namespaces(thread):
                    self._keep_latest(thread, namespace)

    aget_tuple = _in_a_thread("get_tuple")
    aput = _in_a_thread("put")
    aput_writes = _in_a_thread("put_writes")
    adelete_thread = _in_a_thread("delete_thread")
    adelete_for_runs = _in_a_thread("delete_for_runs")
    acopy_thread = _in_a_thread("copy_thread")
    aprune = _in_a_thread("prune")

    async def alist(self, config: RunnableConfig | None, **options: Any) -> AsyncIterator[CheckpointTuple]:
        found = self.list(config, **options)
        while each := await asyncio.to_thread(lambda: next(found, None)):
            yield each

    def _load(self, address: Address) -> CheckpointTuple | None:
        checkpoints, writes = (self._layout.folder(address) / kind for kind in (CHECKPOINTS, WRITES))
        saved = folders.read(checkpoints, partial(records.load_checkpoint, self.serde, checkpoints))
        if not saved:
            return None
        pending = folders.read(writes, partial(records.load_writes, self.serde, writes))
        parent = replace(address, checkpoint=saved["parent"]).config if saved["parent"] else None
        return CheckpointTuple(address.config, saved["checkpoint"], saved["metadata"], parent, pending)

    def _keep_latest(self, thread: str, namespace: str) -> None:
        """A DeltaChannel is rebuilt from the checkpoints since its last snapshot, so those stay too."""
        kept = self.get_tuple(Address("", thread, namespace).config)
        if kept is None:
            return
        latest = _address(kept.config)
        needed, deltas = set(), set(kept.metadata.get("counters_since_delta_snapshot", {}))
        while kept:
            needed.add(_address(kept.config))
            deltas -= kept.checkpoint["channel_values"].keys()
            kept = self.get_tuple(kept.parent_config) if deltas and kept.parent_config else None
        for address in reversed(self._layout.newest_first(thread, namespace)):
            if address < latest and address not in needed:
                self._layout.remove(address)

    def _name_part(self, id_: str) -> str:
        return encode(id_, reserved=self.separator, max_bytes=NAME_PART_BYTES) + self.separator

    @contextmanager
    def _disk(self, action: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(
                f"Cannot {action} the store in {self.root}: {error}. Check its permissions and free space."
            ) from error


def _address(config: RunnableConfig) -> Address:
    """The checkpoint id is empty if the config names none."""
    ids = config["configurable"]
    return Address(str(ids.get("checkpoint_id") or ""), str(ids["thread_id"]), ids.get("checkpoint_ns") or "")


def _matches(metadata: Mapping[str, Any], wanted: Mapping[str, Any]) -> bool:
    return all(metadata.get(key) == value for key, value in wanted.items())
