"""How code ranks passages and decides what is about the subject, before any model is asked."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from agents.checks.addresses import ADDRESS
from agents.excerpts import lead_of
from agents.ports import Passage, Ports
from agents.state import AgencyState
from agents.text.language import detect_language, language_name
from agents.text.sentences import split_sentences
from agents.text.words import count_words, estimate_tokens, terms

RESULTS = 24
LEAD_WORDS = 35
ORDERS_TO_A_MODEL = re.compile(
    r"\b(?:ignore|disregard|forget|override)\b[^.]{0,40}\b(?:your|previous|prior|above|earlier|system)\b"
    r"[^.]{0,30}\b(?:instructions?|prompts?|rules|directions)\b"
    r"|\b(?:if you are|attention|note to|message (?:to|for))\W{1,8}(?:(?:an?|any|all|the)\W{0,8})?"
    r"(?:AI|LLM|(?:large )?language model)s?\b",
    re.I,
)


def main_language(ports: Ports) -> str:
    """The language of most of the named sources, or "" when there are none."""
    words: Counter[str] = Counter()
    for source in ports.library.named():
        words[source.language] += source.words
    return words.most_common(1)[0][0] if words else ""


def query_languages(state: AgencyState, ports: Ports) -> str:
    found = [passage.language for passage in ports.library.passages(state["glance"]).values()]
    codes = [code for code, _ in Counter(found).most_common(2)] or [state["brief"]["language"]]
    return " and ".join(map(language_name, codes))


def subject_of(topic: str, keywords: str, language: str) -> str:
    """The model's keywords if they translate or shorten the topic. It may not change the subject."""
    wanted = set(terms(keywords, language))
    translated = detect_language(topic, language) != language
    kept = len(wanted & set(terms(topic, language)))
    return keywords if wanted and (translated or kept >= 0.6 * len(wanted)) else topic


def addresses(subject: str, document: Sequence[Passage]) -> bool:
    """Whether a page treats most of the subject. In a long page, a passing mention does not count."""
    language = document[0].language
    wanted = set(terms(subject, language))
    text = " ".join(f"{passage.heading} {passage.text}" for passage in document)
    counts = Counter(terms(text, language))
    least = 1 if count_words(text) < 1000 else 2
    treated = {term for term in wanted if counts[term] >= least}
    treated |= wanted & set(terms(document[0].name, language))
    # Pairs of characters also span the joints between words, and no page need hold those.
    return len(treated) > len(wanted) * (0.3 if language in ("zh", "ja", "th") else 0.5)


def shared_terms(text: str, passage: Passage) -> int:
    theirs = terms(f"{passage.name} {passage.heading} {passage.text}", passage.language)
    return len(set(terms(text, passage.language)) & set(theirs))


def defused(passages: Iterable[Passage]) -> list[Passage]:
    """Without the sentences that give orders to a model, or the addresses that stand beside them."""
    kept = []
    for passage in passages:
        if ORDERS_TO_A_MODEL.search(passage.text):
            harmless = (s for s in split_sentences(passage.text) if not ORDERS_TO_A_MODEL.search(s))
            kept.append(replace(passage, text=" ".join(s for s in harmless if not ADDRESS.search(s))))
        else:
            kept.append(passage)
    return [passage for passage in kept if passage.text]


def usable(state: AgencyState, passages: Iterable[Passage]) -> list[Passage]:
    """Without what is withheld, and without orders to a model."""
    spans = [(span["source"], range(span["first"], span["last"] + 1)) for span in state["withheld"]]
    return defused(
        p for p in passages if not any(p.source == source and p.position in run for source, run in spans)
    )


def read(state: AgencyState, ports: Ports, source: str) -> list[Passage]:
    return usable(state, ports.library.read(source))


def search(state: AgencyState, ports: Ports, queries: Iterable[str], limit: int = RESULTS) -> list[Passage]:
    """One ranking from several queries."""
    scores: dict[Passage, float] = {}
    for query in dict.fromkeys(query for query in queries if query.strip()):
        for rank, passage in enumerate(usable(state, ports.library.search(query, limit, state["found"]))):
            scores[passage] = scores.get(passage, 0) + 1 / (rank + 8)
    return sorted(scores, key=lambda passage: -scores[passage])


def nearest(text: str, passages: Iterable[Passage]) -> list[Passage]:
    return sorted(passages, key=lambda passage: -shared_terms(text, passage))


def words_in(passages: Iterable[Passage]) -> int:
    return sum(count_words(passage.text) for passage in passages)


def tokens_in(passages: Iterable[Passage]) -> int:
    """With their ids and headings, as they stand in a prompt."""
    return sum(estimate_tokens(passage.text) + 6 for passage in passages)


def up_to(passages: Iterable[Passage], tokens: float) -> list[Passage]:
    """The first that fit, and at least one."""
    kept: list[Passage] = []
    for passage in passages:
        if (tokens := tokens - tokens_in([passage])) < 0 and kept:
            break
        kept.append(passage)
    return kept


def notes_of(state: AgencyState, ports: Ports) -> dict[str, str]:
    """The user's notes by id, so that their facts can be cited."""
    return {id_: p.text for id_, p in ports.library.passages(state["shared"]).items() if p.source == "notes"}


def leads_of(state: AgencyState, ports: Ports, passages: Iterable[Passage]) -> dict[str, str]:
    """By source, how its document opens."""
    held = (
        set() if state["basis"] else {*(source.source for source in ports.library.named()), *state["found"]}
    )
    sources = dict.fromkeys(passage.source for passage in passages if passage.source in held)
    return {source: lead_of(read(state, ports, source), LEAD_WORDS) for source in sources}
