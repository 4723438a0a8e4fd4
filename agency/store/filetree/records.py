"""What the files of a checkpoint, and of its writes, hold."""

import base64
import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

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


class Write(NamedTuple):
    task_id: str
    task_path: str
    channel: str
    idx: int
    saved_with: list[int]
    """The indexes that were saved in one call, by which a lost file is noticed."""
    value: Any


def dump_checkpoint(
    serde: SerializerProtocol, checkpoint: Checkpoint, metadata: CheckpointMetadata, parent: str | None
) -> dict[str, bytes]:
    typed = {"checkpoint": serde.dumps_typed(checkpoint), "metadata": serde.dumps_typed(metadata)}
    extra = {"parent_checkpoint_id": parent, "types": {name: pair[0] for name, pair in typed.items()}}
    return {**{name: pair[1] for name, pair in typed.items()}, EXTRA: _json(extra)}


def load_checkpoint(serde: SerializerProtocol, folder: Path, files: Mapping[str, bytes]) -> dict[str, Any]:
    """The `checkpoint`, its `metadata` and its `parent`. Empty where none was saved."""
    missing = [name for name in (*REQUIRED_KEYS, EXTRA) if name not in files]
    if len(missing) > len(REQUIRED_KEYS):
        return {}
    if missing:
        raise Damaged(folder / missing[0], "it is missing")
    with parsing(folder / EXTRA):
        extra = json.loads(files[EXTRA])
        loaded = {"parent": extra["parent_checkpoint_id"]}
        types = {name: extra["types"][name] for name in REQUIRED_KEYS}
    for name, keys in REQUIRED_KEYS.items():
        with parsing(folder / name):
            loaded[name] = serde.loads_typed((types[name], files[name]))
        if not isinstance(loaded[name], dict) or not keys <= loaded[name].keys():
            raise Damaged(folder / name, f"it holds no {name}")
    return loaded


def dump_write(serde: SerializerProtocol, write: Write) -> bytes:
    type_, data = serde.dumps_typed(write.value)
    value = json.loads(data) if type_ == PLAIN_JSON else base64.b64encode(data).decode()
    return _json({**write._asdict(), "type": type_, "value": value})


def load_writes(serde: SerializerProtocol, folder: Path, files: Mapping[str, bytes]) -> list[PendingWrite]:
    writes = {}
    # An editor's backup, or a file manager's index, does not end in an index.
    for name in (name for name in files if name[-1].isdigit()):
        with parsing(folder / name):
            fields = json.loads(files[name])
            type_, value = fields.pop("type"), fields.pop("value")
            data = _json(value) if type_ == PLAIN_JSON else base64.b64decode(value, validate=True)
            writes[name] = Write(**fields, value=serde.loads_typed((type_, data)))
    present = {(write.task_id, write.idx) for write in writes.values()}
    for name, write in writes.items():
        if lost := [idx for idx in write.saved_with if (write.task_id, idx) not in present]:
            raise Damaged(folder / name, f"write {lost[0]} of the same task is missing")
    ordered = sorted(writes.values(), key=lambda w: writes_sort_key(w.task_path, w.task_id, w.idx))
    return [(write.task_id, write.channel, write.value) for write in ordered]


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
