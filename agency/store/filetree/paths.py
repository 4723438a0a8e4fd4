"""Where a checkpoint lives: {root}/{thread}/{namespace}/{checkpoint id}/{checkpoints, writes}."""

import json
import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from langchain_core.runnables import RunnableConfig

from agency.atomic import sync_folder
from agency.errors import StoreError
from agency.store.filetree.folder import entries, parsing, write_once
from agency.store.filetree.ids import DEFAULT_NAMESPACE, SHORTENED, decode, encode

CHECKPOINTS, WRITES = "checkpoints", "writes"
FULL_ID = ".id"
TRASH = ".trash"


@dataclass(frozen=True, order=True)
class Address:
    """Addresses sort by checkpoint id, which is by age."""

    checkpoint: str
    thread: str
    namespace: str

    @property
    def config(self) -> RunnableConfig:
        ids = {"thread_id": self.thread, "checkpoint_ns": self.namespace, "checkpoint_id": self.checkpoint}
        return {"configurable": ids}


@dataclass(frozen=True)
class Layout:
    root: Path

    def thread_folder(self, thread: str) -> Path:
        folder = self.root / encode(thread)
        if folder.is_symlink():
            raise StoreError(f"{folder} is a link, which could lead out of the store. Use another thread id.")
        return folder

    def folder(self, address: Address) -> Path:
        return self._namespace_folder(address.thread, address.namespace) / encode(address.checkpoint)

    def prepare(self, address: Address) -> Path:
        """The checkpoint's folder, with each id that is too long for a name kept in full."""
        folder = self.folder(address)
        levels = folder.parent.parent, folder.parent, folder
        for level, id_ in zip(levels, (address.thread, address.namespace, address.checkpoint), strict=True):
            if SHORTENED in level.name:
                write_once(level / FULL_ID, json.dumps(id_).encode())
        return folder

    def newest_first(self, thread: str | None = None, namespace: str | None = None) -> list[Address]:
        """Found by name alone, so some may hold only writes. None means every thread, or namespace."""
        found = [
            Address(checkpoint, each_thread, each_namespace)
            for each_thread in ([thread] if thread is not None else _ids(self.root))
            for each_namespace in ([namespace] if namespace is not None else self.namespaces(each_thread))
            for checkpoint in _ids(self._namespace_folder(each_thread, each_namespace))
        ]
        return sorted(found, reverse=True)

    def namespaces(self, thread: str) -> list[str]:
        folder = self.thread_folder(thread)
        return [*([""] if (folder / DEFAULT_NAMESPACE).is_dir() else []), *filter(None, _ids(folder))]

    def remove(self, address: Address) -> None:
        if _is_checkpoint_folder(self.folder(address)):
            self._discard(self.folder(address), address.thread)

    def remove_thread(self, thread: str) -> None:
        """Remove what the saver wrote there, and so nothing from a stranger's folder of the same name."""
        folder = self.thread_folder(thread)
        for leftover in folder / TRASH, self.staging(thread).root:
            clear(leftover)
        for namespace in self.namespaces(thread):
            inner = self._namespace_folder(thread, namespace)
            if _is_empty(inner) or any(map(_is_checkpoint_folder, inner.iterdir())):
                self._discard(inner, thread)
        if _is_empty(folder):
            shutil.rmtree(folder)

    def staging(self, thread: str) -> "Layout":
        """Where a copy is built, out of reach of any id, until it is whole."""
        return Layout(self.root / f".copy-{encode(thread)}")

    def _namespace_folder(self, thread: str, namespace: str) -> Path:
        return self.thread_folder(thread) / (encode(namespace) if namespace else DEFAULT_NAMESPACE)

    def _discard(self, folder: Path, thread: str) -> None:
        """Rename first, so that a kill cannot leave half of it in view."""
        trash = self.thread_folder(thread) / TRASH
        clear(trash)
        folder.rename(trash)
        sync_folder(folder.parent)
        clear(trash)


def clear(folder: Path) -> None:
    if folder.is_dir():
        shutil.rmtree(folder)


def _is_empty(folder: Path) -> bool:
    return folder.is_dir() and entries(folder) in ([], [FULL_ID])


def _is_checkpoint_folder(folder: Path) -> bool:
    return (folder / CHECKPOINTS).is_dir() or (folder / WRITES).is_dir()


def _ids(parent: Path) -> Iterator[str]:
    if parent.is_dir():
        with os.scandir(parent) as listing:
            names = [entry.name for entry in listing if entry.is_dir(follow_symlinks=False)]
        ids = (_full_id(parent / name) if SHORTENED in name else decode(name) for name in names)
        yield from (id_ for id_ in ids if id_ is not None)


def _full_id(folder: Path) -> str | None:
    """None for a folder that a kill left before anything was saved in it."""
    if all(name.startswith(".") for name in entries(folder)) or folder.name.startswith("."):
        return None
    with parsing(folder / FULL_ID):
        return str(json.loads((folder / FULL_ID).read_bytes()))
