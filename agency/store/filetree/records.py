"""What the files of a checkpoint, and of its writes, hold."""

import base64
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from langgraph.checkpoint.base import Checkpoint, CheckpointMetadata, PendingWrite, writes_sort_key
from langgraph.checkpoint.serde.base import SerializerProtocol
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from agency.store.filetree.folder import Damaged, parsing

# LangGraph's own "json" type rebuilds objects from dicts that look like them.
PLAIN_JSON = "plain-json"
EXTRA = "extra.json"
REQUIRED_KEYS = {
    "checkpoint": {"id", "channel_values", "channel_versions", "versions_seen"},
    "metadata": set(),
}


class ReadableSerializer(JsonPlusSerializer):
    """Indented JSON for plain values, and LangGraph's strict MessagePack for the rest."""

    def __init__(self) -> None:
        super().__init__(allowed_msgpack_modules=None)

    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        return (PLAIN_JSON, _json(obj)) if _is_plain(obj) else super().dumps_typed(obj)

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        return json.loads(data[1]) if data[0] == PLAIN_JSON else super().loads_typed(data)


@dataclass(frozen=True)
class Saved:
    checkpoint: Checkpoint
    metadata: CheckpointMetadata
    parent: str | None


@dataclass(frozen=True)
class Write:
    task_id: str
    task_path: str
    channel: str
    idx: int
    saved_with: list[int]
    """The indexes that were saved in one call, by which a lost file is noticed."""
    value: Any


def dump_checkpoint(saved: Saved, serde: SerializerProtocol) -> dict[str, bytes]:
    typed = {"checkpoint": serde.dumps_typed(saved.checkpoint), "metadata": serde.dumps_typed(saved.metadata)}
    extra = {"parent_checkpoint_id": saved.parent, "types": {name: pair[0] for name, pair in typed.items()}}
    return {**{name: pair[1] for name, pair in typed.items()}, EXTRA: _json(extra)}


def load_checkpoint(files: Mapping[str, bytes], folder: Path, serde: SerializerProtocol) -> Saved | None:
    missing = [name for name in (*REQUIRED_KEYS, EXTRA) if name not in files]
    if len(missing) > len(REQUIRED_KEYS):
        return None
    if missing:
        raise Damaged(folder / missing[0], "it is missing")
    with parsing(folder / EXTRA):
        extra = json.loads(files[EXTRA])
        parent, types = extra["parent_checkpoint_id"], {name: extra["types"][name] for name in REQUIRED_KEYS}
    loaded = {}
    for name, keys in REQUIRED_KEYS.items():
        with parsing(folder / name):
            loaded[name] = serde.loads_typed((types[name], files[name]))
        if not isinstance(loaded[name], dict) or not keys <= loaded[name].keys():
            raise Damaged(folder / name, f"it holds no {name}")
    return Saved(loaded["checkpoint"], loaded["metadata"], parent)


def dump_write(write: Write, serde: SerializerProtocol) -> bytes:
    type_, data = serde.dumps_typed(write.value)
    value = json.loads(data) if type_ == PLAIN_JSON else base64.b64encode(data).decode()
    return _json({**vars(write), "type": type_, "value": value})


def load_writes(files: Mapping[str, bytes], folder: Path, serde: SerializerProtocol) -> list[PendingWrite]:
    # An editor's backup, or a file manager's index, does not end in an index.
    writes = {
        name: _load_write(data, folder / name, serde) for name, data in files.items() if name[-1].isdigit()
    }
    present = {(write.task_id, write.idx) for write in writes.values()}
    for name, write in writes.items():
        if lost := [idx for idx in write.saved_with if (write.task_id, idx) not in present]:
            raise Damaged(folder / name, f"write {lost[0]} of the same task is missing")
    ordered = sorted(
        writes.values(), key=lambda each: writes_sort_key(each.task_path, each.task_id, each.idx)
    )
    return [(write.task_id, write.channel, write.value) for write in ordered]


def _load_write(data: bytes, path: Path, serde: SerializerProtocol) -> Write:
    with parsing(path):
        fields = json.loads(data)
        type_, value = fields.pop("type"), fields.pop("value")
        typed = type_, _json(value) if type_ == PLAIN_JSON else base64.b64decode(value, validate=True)
        return Write(**fields, value=serde.loads_typed(typed))


def _is_plain(value: Any) -> bool:
    """By exact type, since JSON would drop a subclass such as an enum. MessagePack too makes tuples lists."""
    if type(value) is dict:
        return all(type(key) is str and _is_plain(item) for key, item in value.items())
    if type(value) in (list, tuple):
        return all(map(_is_plain, value))
    return value is None or type(value) in (str, int, bool) or (type(value) is float and math.isfinite(value))


def _json(value: Any) -> bytes:
    # The handler writes a lone surrogate, which UTF-8 cannot hold, as its JSON escape.
    return (json.dumps(value, ensure_ascii=False, indent=2) + "\n").encode(errors="backslashreplace")
