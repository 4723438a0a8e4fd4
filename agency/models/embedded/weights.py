"""Finding an embedded model's files on disk, with no network."""

import json
import re
from pathlib import Path

from agency.errors import ModelError

HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
REQUIRED = ("config.json", "tokenizer.json", "tokenizer_config.json")
OPTIONAL = ("generation_config.json", "special_tokens_map.json", "chat_template.jinja")
SHARD_INDEX = "model.safetensors.index.json"


def find(model: str) -> Path | None:
    """The folder that holds the whole model, or None when it has yet to be downloaded."""
    name = model.removeprefix("local:")
    if HUB_ID.fullmatch(name):
        snapshot = _cached_snapshot(name)
        return snapshot if snapshot and not _missing(snapshot) else None
    if missing := _missing(Path(name)):
        raise ModelError(
            f"{name} lacks {', '.join(missing)}. "
            "Name a folder that holds a Hugging Face chat model with safetensors weights."
        )
    return Path(name)


def _cached_snapshot(repository: str) -> Path | None:
    # The hub's own look-up takes a third of a second to import; its cache layout is documented.
    from huggingface_hub import constants

    cache = Path(constants.HF_HUB_CACHE).expanduser() / f"models--{repository.replace('/', '--')}"
    revision = cache / "refs" / "main"
    return cache / "snapshots" / revision.read_text().strip() if revision.is_file() else None


def _missing(folder: Path) -> list[str]:
    return [name for name in (*REQUIRED, *_shards(folder)) if not (folder / name).is_file()]


def _shards(folder: Path) -> list[str]:
    index = folder / SHARD_INDEX
    if not index.is_file():
        return ["model.safetensors"]
    try:
        return sorted(set(json.loads(index.read_bytes())["weight_map"].values()))
    except (OSError, ValueError, KeyError) as error:
        raise ModelError(f"Cannot read {index}. Delete the model's folder and fetch it again.") from error
