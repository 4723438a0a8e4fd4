"""How a source is named to a reader, who must not learn the writer's files, folders or passwords."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath
from urllib.parse import quote

from agency.render.escaping import literal
from agency.render.syntax import one_line
from agency.render.wording import Wording
from agents.excerpts import trail_of
from agents.ports import Passage
from agents.text.words import count_words, terms

URL = re.compile(r"(https?://)(?:[^/?#]*@)?(([^/?#]+).*)", re.IGNORECASE)
UNSAFE_IN_A_LINK = {ord(character): quote(character) for character in ' \t<>()`"\\|{}'}
COMMAND = re.compile(r"[`$=|<>\\{}#~]|(?:^|\s)(?:--?|\.?/)\w|\w[(_]|\w\.[a-z]{1,4}\b|^[a-z]+\b")
"""A line of code that a reader of plain text took for a heading."""
CHAPTER_NUMBER = re.compile(r"^(?:\d+\.){2,}\s+(?=\S)")
"""After the number of its entry, a second would confuse."""
SHEETS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")
MOST_PLACES = 3
LONGEST_PLACE = 6
"""In words."""


@dataclass(frozen=True)
class Origin:
    title: str
    place: str
    """The pages or headings, if there are any."""
    url: str
    """Empty unless it is public."""
    name: str
    """A page's host, or a file's name. Only JSON and the internal page show a file's."""

    @property
    def joint(self) -> str:
        """What parts the title from the place. After a comma, a list of places would read as more titles."""
        return ": " if "; " in self.place else ", "

    @property
    def stop(self) -> str:
        """What parts the two from the address."""
        return "" if (self.place or self.title).endswith((".", "?", "!", "。")) else "."

    @property
    def entry(self) -> str:
        """Its line in the source list, as Markdown."""
        described = literal(self.joint.join(filter(None, [self.title, self.place])))
        return f"{described}{self.stop} <{self.url}>" if self.url else described


def origin(passages: Sequence[Passage], words: Wording) -> Origin:
    """Of some passages of one document."""
    first = passages[0]
    title = CHAPTER_NUMBER.sub("", one_line(first.title))
    if address := URL.fullmatch(one_line(first.public_url)):
        url, host = (address[1] + address[2]).translate(UNSAFE_IN_A_LINK), address[3].removeprefix("www.")
        return Origin(title.replace(first.public_url, host) or host, _places(passages, words), url, host)
    name = one_line(PureWindowsPath(first.source).name)
    if not title or first.source in ("notes", "stdin") or _names_the_file(title, first):
        is_data = name.lower().endswith(SHEETS) or all(passage.result for passage in passages)
        return Origin(words.data if is_data else words.untitled, "", "", name)
    return Origin(title, _places(passages, words), "", name)


def _names_the_file(text: str, passage: Passage) -> bool:
    """A PDF's own title is often "Microsoft Word - draft_3.docx"."""
    path = PureWindowsPath(passage.source.casefold())
    is_no_word = bool(set(path.stem) & set("_-")) and " " not in path.stem
    return (path.stem if is_no_word else f"{path.stem}.") in text.casefold()


def _places(passages: Sequence[Passage], words: Wording) -> str:
    """Where the passages stand, in the document's order. Many headings give way to their chapters."""
    if pages := sorted({passage.page for passage in passages if passage.page is not None}):
        label = words.pages if pages[1:] and words.pages else words.page
        return label.format(page=f"{pages[0]}–{pages[-1]}" if pages[MOST_PLACES:] else str(pages)[1:-1])
    trails = dict.fromkeys(
        trail
        for passage in sorted(passages, key=lambda passage: passage.position)
        if (trail := tuple(one_line(h) for h in trail_of(passage) if _is_a_place(h, passage)))
    )
    uses = Counter(trail[-1] for trail in trails)
    # "Section 2" means nothing without its parent.
    names = [", ".join(t[-2:]) if uses[t[-1]] > 1 or t[-1][-1:].isdigit() else t[-1] for t in trails]
    choices = (dict.fromkeys(names), dict.fromkeys(trail[0] for trail in trails))
    return "; ".join(next((choice for choice in choices if len(choice) <= MOST_PLACES), ()))


def _is_a_place(heading: str, passage: Passage) -> bool:
    own, title = (set(terms(text, passage.language)) for text in (heading, passage.title))
    # A page's first heading is often its title in other words.
    is_title = heading.casefold() == passage.title.casefold() or len(own & title) * 2 > len(own | title) > 1
    is_said = is_title or _names_the_file(heading, passage)
    return not is_said and 0 < count_words(heading) <= LONGEST_PLACE and not COMMAND.search(heading)
