"""Markdown holds no picture, so each is a file beside it."""

import hashlib
import re
from collections.abc import Collection
from pathlib import Path, PurePosixPath, PureWindowsPath
from urllib.parse import unquote

from agency.errors import InputError
from agency.render import images
from agency.render.edition import Edition
from agency.render.pictures import chart_of, has_picture, own_name, picture_of, pictures_in
from agency.render.syntax import plain_text
from agents.piece.types import CHART

IMAGE = re.compile(r"(?P<head>!\[(?P<alt>(?:[^\[\]\\]|\\.)*+)\]\()(?P<source><[^<>\n]*+>|[^\s()]++)")
CHART_FILE = re.compile(r"chart-(\w+)-(E\d+)-[0-9a-f]{8}\.svg")


def with_file_names(markdown: str, edition: Edition, renamed: Collection[str] = ()) -> str:
    """A path stays as the user typed it, unless it shows their folders or is among the `renamed`."""
    sources = {source for source, _ in pictures_in(edition.piece)}

    def named(image: re.Match[str]) -> str:
        source = _source(image)
        name = _name(edition, source, plain_text(image["alt"]), renamed) if source in sources else source
        return image[0] if name == source else image["head"] + name

    return IMAGE.sub(named, markdown) if sources else markdown


def with_sources(markdown: str, edition: Edition) -> str:
    """Undoes `with_file_names`."""
    own = {source for source, _ in pictures_in(edition.piece)}
    names = {images.file_name(data): source for source, data in edition.pictures.items() if source in own}

    def restored(image: re.Match[str]) -> str:
        name = _source(image)
        if chart := CHART_FILE.fullmatch(name):
            return f"{image['head']}{CHART}{chart[1]}:{chart[2]}"
        if name in own or name not in names:
            return image[0]
        typed = names[name].replace("\\", "\\\\")
        return image["head"] + (f"<{typed}>" if set(" ()") & set(typed) else typed)

    return IMAGE.sub(restored, markdown)


def typed_in(markdown: str) -> set[str]:
    return set(map(_source, IMAGE.finditer(markdown)))


def files_beside(edition: Edition, folder: Path) -> tuple[dict[Path, bytes], set[str]]:
    """The files that `folder` lacks, and the pictures that cannot have their own path there."""
    files, renamed = {}, set()
    for source, alt in pictures_in(edition.piece):
        if source in edition.pictures and not _fits(folder, source, edition.pictures[source]):
            renamed.add(source)
        path = folder / _name(edition, source, alt, renamed)
        if has_picture(edition, source) and not path.exists():
            files[path] = picture_of(edition, source, alt, vector=True).data
    return files, renamed


def _source(image: re.Match[str]) -> str:
    return unquote(image["source"].strip("<>").replace("\\\\", "\\"))


def _name(edition: Edition, source: str, alt: str, renamed: Collection[str]) -> str:
    if source.startswith(CHART):
        kind, passage = chart_of(edition, source)
        values = [passage.text, own_name(edition, passage)] if passage else []
        drawn = hashlib.sha256(repr([alt, edition.language, *values, *edition.labels.values()]).encode())
        return f"chart-{kind}-{source.rpartition(':')[2]}-{drawn.hexdigest()[:8]}.svg"
    shows_folders = source.startswith("~") or PureWindowsPath(source).anchor
    is_renamed = source in edition.pictures and (shows_folders or source in renamed)
    return images.file_name(edition.pictures[source]) if is_renamed else source


def _fits(folder: Path, source: str, data: bytes) -> bool:
    """No file is replaced, and none is written outside the folder."""
    path = folder / source
    if not path.exists():
        suffix = PurePosixPath(source).suffix.lower().replace("jpeg", "jpg")
        return path.resolve().is_relative_to(folder.resolve()) and images.file_name(data).endswith(suffix)
    try:
        return data == (found := images.read(path)) or data == images.prepared(found).data
    except InputError:
        return False
