"""What a model is told about the rest of the piece. It stays short however long the piece grows."""

from collections.abc import Iterable

from agents.state import AgencyState, Section
from agents.text.prose import Sentence, sentences, strip_cites
from agents.text.sentences import split_sentences
from agents.text.words import count_words

NEARBY = 5


def place_of(state: AgencyState, section: Section) -> dict[str, object]:
    sections = state["sections"]
    at = [other["id"] for other in sections].index(section["id"])
    earlier = [other for other in sections[:at] if other["text"] and other["role"] != "plan"]
    nearby = [
        f"{other['heading']} (this one)" if index == at else other["heading"]
        for index, other in enumerate(sections)
        if other["heading"] and (other["level"] == 2 or abs(index - at) <= NEARBY) and other["role"] != "plan"
    ]
    neighbours = [other for other in sections if other["text"]][:2] if at == 0 else earlier[-3:]
    later = [other["text"] for other in sections[at + 1 : at + 3] if other["text"]]
    follows_on = earlier and section["role"] != "post"
    recall = _first_line if section["role"] == "post" else _facts
    return {
        "nearby": [] if section["role"] == "post" else nearby,
        "covered": " ".join(recall(other["text"]) for other in neighbours if other is not section),
        "previous": _ending(earlier[-1]["text"]) if follows_on else "",
        "following": start_of(later[0], 1) if later and section["role"] != "post" else "",
    }


def _first_line(post: str) -> str:
    return start_of(post.partition("\n")[0], 1)


def _facts(text: str) -> str:
    """A paragraph often opens on a hook, which says nothing of what it covers."""
    return _firsts((s for s in sentences(text) if s.cites and s.kind == "prose"), 35) or gist(text, 35)


def gist(text: str, words: int) -> str:
    """The first sentence of each paragraph, up to about so many words."""
    return _firsts((s for s in sentences(text) if s.kind in ("prose", "item")), words)


def _firsts(units: Iterable[Sentence], words: int) -> str:
    firsts: dict[int, str] = {}
    for sentence in units:
        firsts.setdefault(sentence.block, sentence.text)
    return start_of(" ".join(firsts.values()), words)


def start_of(text: str, words: int) -> str:
    """Whole sentences from the start, until there are about so many words."""
    kept: list[str] = []
    for sentence in split_sentences(strip_cites(text)):
        if kept and count_words(" ".join([*kept, sentence])) > words:
            break
        kept.append(sentence)
    return " ".join(kept)


def _ending(text: str) -> str:
    return next((s.text for s in reversed(sentences(text)) if s.kind in ("prose", "item")), "")
