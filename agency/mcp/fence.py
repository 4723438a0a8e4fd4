"""Which files a tool may touch. Its arguments come from a model, which a page that it read may steer."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from agency.api.client import list_clients
from agency.briefs.client_file import load_client, path_of
from agency.errors import InputError
from agency.options import BUILT_IN
from agency.reporter import Reporter
from agency.runs.job import Job
from agency.runs.session import open_session
from agency.settings import Settings
from agency.sources.folders import list_files
from agency.sources.given import is_url


class Outside(InputError):
    """The path is not one that the server may use."""


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 (never raises)


def _readings(path: str) -> set[Path]:
    """`link/..` is one place to the system, and another once the path has been tidied."""
    return {_real(path), _real(os.path.normpath(os.path.expanduser(path)))}  # noqa: PTH111


class Fence:
    def __init__(self, folders: Sequence[Path]) -> None:
        self.folders = [_real(folder) for folder in folders]

    def writing(self, path: str) -> None:
        self._require(path, self.folders)

    def reading(self, paths: Iterable[str], *, urls: bool = False) -> None:
        """A folder counts as every document in it, wherever its links lead."""
        clients = {path for c in list_clients() for path in (*c.sources, *c.voice) if not is_url(path)}
        places = [*self.folders, *map(_real, clients)]
        for path in paths:
            if path in clients or (urls and is_url(path)):
                continue
            self._require(path, places)
            if any(map(os.path.isdir, _readings(path))):
                for file in list_files([Path(path)], Reporter()):
                    self._require(str(file), places)

    def format(self, name: str) -> None:
        if name.lower() not in (path.stem for path in BUILT_IN.glob("*.toml")):
            self.reading([name])

    def model(self, name: str) -> None:
        if name.partition(":")[0].strip().lower() == "local":
            raise Outside(
                "A local model is a folder or a download, so only the user's settings can name one."
            )

    def client(self, name: str) -> None:
        """Only the user can save a client. A file that is given by its path vouches for nothing."""
        settings = Settings.load()
        if (path := path_of(name, settings)).parent != settings.home / "clients":
            self.reading([str(path)])
            if path.is_file():
                client = load_client(path, settings)
                self.reading(client.sources, urls=True)
                self.reading(client.voice)

    def thread(self, id_: str | int, *, moved: bool = False) -> None:
        """Work on a thread reads its sources again, and writes its file unless it is `moved`."""
        with open_session() as session:
            record = session.record(id_)
            original = session.original_of(record)
        if original:
            self.thread(original.id)
        job = Job(**record.job)
        try:
            self.reading(job.sources, urls=True)
            if job.client_file:
                self.client(job.client_file)
            for path in [] if moved else [*filter(None, (job.out, record.path))] or [job.folder or "."]:
                self.writing(path)
        except Outside as error:
            raise Outside(f"Thread {record.id} has files that this server may not use. {error}") from error

    def _require(self, path: str, places: Sequence[Path]) -> None:
        if path == "-":
            raise Outside("A tool has no standard input or output, so - cannot be used. Name a file.")
        if "\0" in path:
            raise Outside(f"{path!r} is not a path.")
        for real in _readings(path):
            within = [real.relative_to(place) for place in places if real.is_relative_to(place)]
            if not within:
                raise Outside(
                    f"{path} is, or leads, outside the folders that this server may use: "
                    f"{', '.join(map(str, self.folders))}. Use a file in them, or ask the user to start "
                    "the server with: agency mcp --allow FOLDER"
                )
            if real.suffix == ".env" or all(any(p.startswith(".") for p in rest.parts) for rest in within):
                raise Outside(f"{path} is hidden or a .env file, as keys and settings are. Use another file.")
