"""How a source is named to a reader, who must not learn the writer's folders or passwords."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from agency.render.syntax import one_line
from agency.render.wording import Wording
from agents.ports import Passage

URL = re.compile(r"(https?://)(?:[^/?#]*@)?(([^/?#]+).*)", re.IGNORECASE | re.DOTALL)
# A folder's name may hold spaces, but then none of its words starts a new path.
FOLDERS = re.compile(
    r"""(?<![^\s"'(\[“‘`=])(?:~?/|[A-Za-z]:\\)(?:[^\s/\\:,;]+(?: [^\s/\\:,;]+){0,3}[/\\])+"""
)
SECTION_NUMBER = re.compile(r"^\d{1,2}(?:\.\d{1,2})*\. (?=\S)")
LABEL = re.compile(r"\S+ (?:\d{1,3}|[IVX]+)\.?")
"""A heading such as "Section 2", which means nothing without its parent."""
MOST_PLACES = 5


@dataclass(frozen=True)
class Origin:
    title: str
    place: str
    """The pages or headings, if there are any."""
    url: str
    """Empty for a file."""
    name: str
    """A page's host, or a file's name."""

    @property
    def joint(self) -> str:
        """What parts the title from the place. After a comma, a list of places would read as more titles."""
        return ": " if "; " in self.place else ", "

    @property
    def stop(self) -> str:
        """What parts the two from the address."""
        return "" if (self.place or self.title).endswith((".", "?", "!", "。")) else "."


def origin(passage: Passage, words: Wording) -> Origin:
    if address := URL.fullmatch(one_line(passage.url)) or URL.fullmatch(one_line(passage.source)):
        url = re.sub(r"""[\s<>()`"\\|{}]""", lambda match: quote(match[0]), address[1] + address[2])
        name = address[3].removeprefix("www.")
    else:
        url, name = "", one_line(re.split(r"[/\\]", passage.source.rstrip("/\\"))[-1])
    title = one_line(passage.title.replace(passage.source, name)) or name
    place = one_line(passage.heading) if passage.page is None else words.page.format(page=passage.page)
    return Origin(title, "" if place == title else place, url, name)


def places(passages: Sequence[Passage], words: Wording) -> str:
    """Where in one document the passages stand, in its order. Many headings give way to their chapters."""
    if pages := sorted({passage.page for passage in passages if passage.page is not None}):
        label = words.pages if len(pages) > 1 and words.pages else words.page
        return label.format(page=", ".join(map(str, pages)))
    said = ("", origin(passages[0], words).title.casefold())
    paths = dict.fromkeys(
        # In a numbered list, "2. Locks; 3. Sync" would read as more entries.
        tuple(SECTION_NUMBER.sub("", heading) for heading in path)
        for passage in sorted(passages, key=lambda passage: passage.position)
        if (
            path := [
                h for h in map(one_line, (*passage.parents, passage.heading)) if h.casefold() not in said
            ]
        )
    )
    uses = Counter(path[-1] for path in paths)
    names = [
        ", ".join(path[-2:]) if uses[path[-1]] > 1 or LABEL.fullmatch(path[-1]) else path[-1]
        for path in paths
    ]
    return "; ".join(dict.fromkeys(names if len(names) <= MOST_PLACES else (path[0] for path in paths)))


def without_folders(message: str) -> str:
    """A message with each absolute path cut down to the file's name, and no password in a URL."""
    return FOLDERS.sub("", re.sub(r"(?<=://)[^\s/?#]*@", "", message))
