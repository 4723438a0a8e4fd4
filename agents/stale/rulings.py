"""The judge says whether each suspect still holds. Code verifies the words that it quotes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from agents import prompts
from agents.asks import StaleLine
from agents.piece.marks import take_marks
from agents.piece.types import CHART
from agents.ports import Library, Model, NoGoodReply, Passage, Ports, Reply, Request, TooLarge
from agents.prompts.batches import batches
from agents.prompts.notation import tidy_marks
from agents.prompts.schemas import Shape, parsed, schema_of
from agents.stale.changes import CLIENT_TITLE, is_among, is_citable
from agents.stale.suspects import SWEEP_SENTENCES, Suspect, most_like, statements
from agents.text.likeness import share_in
from agents.text.words import count_words, estimate_tokens

SENTENCES_A_CALL = 20
TOKENS_A_CALL = 4_400
QUOTED = 0.8
"""So much of a quotation must stand in the passage."""
BARE_WORDS = 4


class Problem(Shape):
    number: int
    ruling: Literal["contradicted", "gone", "holds"]
    passage: str = ""
    quote: str = ""
    older: str = ""
    sentence: str = ""


class Recheck(Shape):
    problems: list[Problem]


@dataclass(frozen=True)
class Standing:
    """How a suspect stands to today's sources."""

    ruling: Literal["holds", "contradicted", "gone", "unsure"]
    passage: Passage | None = None
    now: str = ""
    """The passage's own words."""
    older: Passage | None = None
    """A passage that still gives the old fact."""
    proposal: str = ""

    def older_words(self, suspect: Suspect) -> str:
        return most_like(suspect.sentence["text"], statements(self.older)) if self.older else ""

    def was(self, suspect: Suspect) -> str:
        """What the source said on this matter. Its passage may have changed in another matter too."""
        lines = [line for passage in suspect.gone for line in statements(passage) if self.now not in line]
        return self.older_words(suspect) or most_like(
            f"{suspect.sentence['text']} {self.now}", [suspect.was, *(lines if suspect.was else ())]
        )


def unsure(suspect: Suspect) -> Standing:
    """With no ruling, the new words that are most like it are shown, and nothing is concluded from them."""
    old = {line for passage in suspect.gone for line in statements(passage)}
    lines = {line: new for new in suspect.news[:1] for line in statements(new) if line not in old}
    now = most_like(suspect.was or suspect.sentence["text"], lines)
    return Standing("unsure", lines.get(now), now)


def by_code(suspect: Suspect) -> Standing | None:
    """The client's own lines are placed word for word, so no judge is needed to see that one has gone."""
    block = suspect.located.block
    is_a_chart = (
        block and block.get("source", "").startswith(CHART) and suspect.sentence is block["sentences"][0]
    )
    if is_a_chart and any(old.result for old in suspect.gone):
        return Standing(
            "unsure", next(iter(suspect.news), None), "the figures that this chart draws have changed"
        )
    text, gone = suspect.sentence["text"], [old.text for old in suspect.gone if old.title == CLIENT_TITLE]
    if suspect.sentence["author"] != "client" or not is_among(text, gone):
        return None
    if is_among(text, [new.text for new in suspect.news]):
        return Standing("holds")
    nearest = unsure(suspect)
    return Standing("contradicted" if nearest.now else "gone", nearest.passage, nearest.now)


def in_batches(suspects: Sequence[Suspect]) -> Iterator[list[Suspect]]:
    def parts(suspect: Suspect) -> dict[str, int]:
        passages = (passage.text for passage in (*suspect.evidence, *suspect.swept))
        texts = (suspect.sentence["text"], suspect.was, *suspect.before, *passages)
        return {text: 4 + estimate_tokens(text) for text in texts}

    is_a_sweep = any(suspect.swept for suspect in suspects)
    return batches(suspects, parts, TOKENS_A_CALL, SWEEP_SENTENCES if is_a_sweep else SENTENCES_A_CALL)


def request_for(batch: Sequence[Suspect], *, since: bool) -> Request:
    """With `since`, the text is known to be older than the new passages."""
    ids = {passage: id_ for id_, passage in _evidence(batch).items()}
    return prompts.request(
        "recheck",
        "fast",
        None,
        reply_tokens=100
        + sum(40 + estimate_tokens(each.sentence["text"]) for each in batch[:SENTENCES_A_CALL]),
        evidence=_evidence(batch),
        schema=schema_of(Recheck),
        leads={passage.source: "" for passage in ids},
        suspects=batch,
        since=since,
        near=[[ids[passage] for passage in each.evidence] for each in batch],
        news=list(dict.fromkeys(ids[p] for each in batch for p in (*each.news, *each.swept) if p in ids)),
    )


def rule_on(model: Model, batch: Sequence[Suspect], *, since: bool) -> list[Standing | None]:
    """None for a sentence on which the model could not be heard."""

    def accept(reply: Reply) -> list[Standing | None]:
        sent = {id_: passage for id_, passage in _evidence(batch).items() if id_ in reply.sent}
        said = {each.number: each for each in parsed(Recheck, reply).problems}
        return [
            _verified(suspect, said.get(number), sent) if set(suspect.evidence) <= {*sent.values()} else None
            for number, suspect in enumerate(batch, 1)
        ]

    try:
        found = model.ask(request_for(batch, since=since), accept)
    except TooLarge:
        found = [None] * len(batch)
    except NoGoodReply:
        return [None] * len(batch)
    if None in found and batch[1:]:
        # The request was cut down to fit, so some sentences were heard without their passages.
        return [each or rule_on(model, [one], since=since)[0] for one, each in zip(batch, found, strict=True)]
    return found


def rulings_on(
    ports: Ports, suspects: Sequence[Suspect], *, since: bool
) -> Iterator[tuple[Suspect, Standing | None]]:
    """For a step of a thread, whose journal keeps the replies."""
    for batch in in_batches(suspects):
        heard = rule_on(ports.model, batch, since=since) if ports.has_judge else [None] * len(batch)
        yield from ((each, by_code(each) or said) for each, said in zip(batch, heard, strict=True))


def faults_among(ruled: Iterable[tuple[Suspect, Standing | None]]) -> list[tuple[Suspect, Standing]]:
    """The sentences of one piece that do not hold, or that nobody could rule on. Each comes once."""
    faults: dict[str, tuple[Suspect, Standing]] = {}
    unheard: dict[str, tuple[Suspect, Standing]] = {}
    for suspect, said in ruled:
        id_, standing = suspect.sentence["id"], said or unsure(suspect)
        if not (said or suspect.is_near):
            unheard[id_] = suspect, standing
        elif standing.ruling != "holds" and (id_ not in faults or standing.ruling == "contradicted"):
            faults[id_] = suspect, standing
    # A whole piece that may be stale would bury the sentences that probably are.
    return list((faults or unheard).values())


def stale_line(suspect: Suspect, standing: Standing, library: Library) -> StaleLine:
    assert standing.ruling != "holds"
    passages = [
        p for p in (standing.passage, *suspect.evidence) if p and p != standing.older and is_citable(p)
    ]
    return {
        "sentence": suspect.sentence["id"],
        "ruling": standing.ruling,
        "was": suspect.was,
        "now": standing.now,
        "passages": library.keep(list(dict.fromkeys(passages))),
        "lost": list(suspect.lost),
        "proposal": standing.proposal,
    }


def _evidence(batch: Sequence[Suspect]) -> dict[str, Passage]:
    """Those that lie near no sentence come last, so they go first if a request is too large."""
    passages = dict.fromkeys([*(p for s in batch for p in s.evidence), *(p for s in batch for p in s.swept)])
    return {f"E{number}": passage for number, passage in enumerate(passages, 1)}


def _verified(suspect: Suspect, said: Problem | None, sent: Mapping[str, Passage]) -> Standing:
    if said is None:
        return unsure(suspect) if suspect.is_queried else Standing("holds")
    if said.ruling == "gone":
        return Standing("gone" if suspect.gone else "holds")
    if said.ruling == "holds" and not suspect.is_queried:
        return Standing("holds")
    named = [*filter(None, [sent.get(said.passage.strip("[] "))]), *suspect.evidence, *suspect.swept]
    passage, now = next(((p, words) for p in named if (words := _quoted(said.quote, p))), (None, ""))
    if not passage:
        return unsure(suspect)
    # A sentence that differed from these very words all along is the user's own correction.
    is_old_news = count_words(now) > BARE_WORDS and any(
        now in old.text and old.heading == passage.heading for old in suspect.gone
    )
    if said.ruling == "holds" or (is_old_news and not suspect.is_queried and not suspect.was):
        return Standing("holds")
    # What a sentence cites is not shown to the judge unless a change lies near it.
    older = sent.get(said.older.strip("[] ")) if suspect.is_near else next(iter(suspect.standing), None)
    is_code = suspect.located.block and suspect.located.block["kind"] == "code"
    proposal = said.sentence.rstrip() if is_code else take_marks(tidy_marks(said.sentence))[0].strip()
    return Standing("contradicted", passage, now, older if older != passage else None, proposal)


def _quoted(quote: str, passage: Passage) -> str:
    """The passage's own sentences that hold the quotation, or nothing if it is not there."""
    lines, quote = statements(passage), quote.strip()
    if quote and (exact := [line for line in lines if quote in line]):
        return exact[-1]
    if not quote or share_in(quote, " ".join(lines)) < QUOTED:
        return ""
    best = max(lines, key=lambda line: (share_in(quote, line), -len(line)))
    is_within = share_in(quote, best) >= QUOTED
    return " ".join(
        line for line in lines if line == best or (not is_within and share_in(line, quote) >= QUOTED)
    )
