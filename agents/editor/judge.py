"""Putting sentences before the fast model, in as few calls as its quota allows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from pydantic import Field

from agents import prompts
from agents.checks.claims import Finding
from agents.ports import Model, Passage, TooLarge
from agents.prompts.schemas import Shape, parsed, schema_of
from agents.text.words import estimate_tokens, plain_words

MOST_TOKENS = 8_000
"""In one request, whatever the plan allows: a small model skims a longer one."""
FIXED_TOKENS = 1_300
"""The task, the schema, and the model's reasoning."""
GIVEN_TOKENS = 500
USUAL_ROOM = 4_500


class Objection(Shape):
    number: int
    reason: str


class Offer(Shape):
    number: int
    query: str
    proof: str


class Judgement(Shape):
    unsupported: list[Objection]
    proofs: list[Offer] = Field(default_factory=list)


@dataclass(eq=False)
class Case:
    """One sentence as the judge meets it, and then what the judge said."""

    finding: Finding
    line: str
    passages: dict[str, Passage]
    """What it cannot be judged without."""
    background: Mapping[str, Passage]
    """Shown too, if there is room."""
    heading: str
    before: str
    """The sentence that leads up to it, or its table's header."""
    follows: "Case | None" = None
    earlier: str = ""
    """What the judge objected before another passage was found."""
    objection: str = ""
    offers: list[Offer] = field(default_factory=list)
    shown: Mapping[str, Passage] = field(default_factory=dict)

    @property
    def reply_tokens(self) -> int:
        return 8 + 30 * len(self.finding.queries)


def hear(cases: Sequence[Case], model: Model, given: str) -> None:
    """Fill in each case's objection and offers. None goes unheard."""
    waiting, spoken_for = list(cases), FIXED_TOKENS + min(GIVEN_TOKENS, estimate_tokens(given))
    room: float = USUAL_ROOM
    if len(_window(waiting, room)[0]) < len(waiting) or any(
        _size(c.background.values()) > room / 2 for c in waiting[:1]
    ):
        # Only now is it worth a call to learn the plan.
        room = min(model.room("fast"), MOST_TOKENS) / 1.1 - spoken_for
    while waiting:
        window, shown = _window(waiting, room)
        try:
            heard = _ask(window, shown, model, given)
        except TooLarge:
            if len(window) == 1:
                raise
            heard = []
        if len(heard) < len(window):
            room /= 2
        waiting = [case for case in window if case not in heard] + waiting[len(window) :]


def bearing_on(text: str, given: str) -> list[str]:
    """The lines of the user's words, in order. If they are many, those that share most with the text."""
    lines = list(dict.fromkeys(line.strip() for line in given.splitlines() if line.strip()))
    words, room, kept = set(plain_words(text)), GIVEN_TOKENS, set()
    worth = {
        line: (len(words.intersection(plain_words(line))) / (9 + len(line)), n)
        for n, line in enumerate(lines)
    }
    for line in sorted(lines, key=worth.__getitem__, reverse=True):
        if room > 0:
            kept.add(line)
            room -= estimate_tokens(line)
    return [line[: GIVEN_TOKENS * 4] for line in lines if line in kept]


def _size(passages: Iterable[Passage]) -> int:
    return sum(estimate_tokens(passage.text) + 12 for passage in passages)


def _window(waiting: Sequence[Case], room: float) -> tuple[list[Case], dict[str, Passage]]:
    window: list[Case] = []
    shown: dict[str, Passage] = {}
    size = 0.0
    for case in waiting:
        is_new = not window or case.background is not window[-1].background
        background = case.background if is_new and _size(case.background.values()) < room * 0.85 else {}
        # A passage may come with more around it for one sentence than for another.
        wanted = {**case.passages, **{id_: p for id_, p in background.items() if id_ not in case.passages}}
        new = {id_: p for id_, p in wanted.items() if id_ not in shown or len(p.text) > len(shown[id_].text)}
        size += _size(new.values()) - _size(shown[id_] for id_ in new if id_ in shown)
        size += estimate_tokens(case.line) + 1.4 * case.reply_tokens
        if window and size > room:
            break
        window.append(case)
        shown |= new
    return window, shown


def _lines(window: Sequence[Case]) -> Iterator[dict[str, object]]:
    for last, case in zip([None, *window], window, strict=False):
        runs_on = last is not None and case.follows is last
        is_placed = case.finding.sentence.is_subheading or (last and last.heading == case.heading)
        queries = case.finding.queries
        yield {
            "heading": "" if is_placed else case.heading,
            "before": "" if runs_on else case.before,
            "text": case.line,
            "queries": [str(query) for query in queries if query.kind != "identifier"],
            "unnamed": [query.text for query in queries if query.kind == "identifier"],
            "earlier": case.earlier,
        }


def _ask(window: list[Case], shown: dict[str, Passage], model: Model, given: str) -> list[Case]:
    """The cases that were heard. A ruling made without a sentence's passages is no ruling."""
    request = prompts.request(
        "judge",
        "fast",
        None,
        reply_tokens=120 + sum(case.reply_tokens for case in window),
        evidence=shown,
        schema=schema_of(Judgement),
        given=bearing_on(" ".join(case.line for case in window), given),
        lines=list(_lines(window)),
    )
    sent, judgement = model.ask(request, lambda reply: (reply.sent, parsed(Judgement, reply)))
    seen = {id_: shown[id_] for id_ in sent}
    objections = {each.number: " ".join(each.reason.split()) for each in judgement.unsupported}
    heard = []
    for number, case in enumerate(window, 1):
        if seen.keys() >= case.passages.keys() or len(window) == 1:
            heard.append(case)
            case.shown, case.offers = seen, [offer for offer in judgement.proofs if offer.number == number]
            case.objection = f"the judge objects: {objections[number]}" if number in objections else ""
            if not seen.keys() >= set(case.finding.cites):
                case.objection = "it cites more passages than the judge can be shown at once"
    return heard
