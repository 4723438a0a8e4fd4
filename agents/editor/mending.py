"""The Writer mends each failed sentence in its paragraph, all in one call."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from agents import prompts, retrieval
from agents.checks.judge import PASSAGE_ID, bearing_on
from agents.instructions import user_words
from agents.piece.apply import apply
from agents.piece.edits import Edit, Replace, SetVerdict
from agents.piece.parse import parse
from agents.piece.types import Piece, failed
from agents.piece.walk import Located, sentences_in, walk
from agents.ports import NoGoodReply, Passage, Ports, TooLarge
from agents.prompts.batches import batches
from agents.prompts.notation import plain_line
from agents.prompts.schemas import Shape, parsed, schema_of
from agents.rewriting import Fix, ShownParagraph, paragraphs_of, with_fixes
from agents.state import AgencyState, Update, reported
from agents.text.likeness import share_in
from agents.text.words import counted, estimate_tokens

FIXED_TOKENS = 2_000
"""The task, the schema, the user's words and the model's reasoning."""
KEPT = 0.6
"""A mend that keeps less of its paragraph's sound words would cost more than the cut."""
BACK = 0.8
"""With so much of a cut sentence in it, a paragraph has brought that back."""


class Mend(Shape):
    number: int
    text: str


class Mends(Shape):
    fixes: list[Mend]


class Repair(NamedTuple):
    paragraph: ShownParagraph | None
    """None for the title, a heading, a caption or a field."""
    failed: list[Located]
    cut: Sequence[str] = ()
    """The sentences that it has lost, and must read well without."""

    @property
    def text(self) -> str:
        return self.paragraph.markdown() if self.paragraph else self.failed[0].sentence["text"]


def failures(piece: Piece, *, mended: bool) -> list[Located]:
    """The model's sentences that have failed, before or after their one mend. Others are only reported."""
    own = (each for each in walk(piece) if each.sentence["author"] == "model")
    return [e for e in own if failed(e.sentence["verdict"]) and e.sentence.get("mended", False) == mended]


def reason_of(each: Located) -> str:
    verdict = each.sentence["verdict"]
    return verdict.get("reason", "it is unsupported") if verdict else ""


def needs_mending(state: AgencyState) -> bool:
    return bool(failures(state["piece"], mended=False))


def mend(state: AgencyState, ports: Ports) -> Update:
    old, queried = state["piece"], failures(state["piece"], mended=False)
    offers = list(offers_for(state, ports, _repairs(old, queried)))
    piece = with_offers(state, offers)
    # What the Writer stands by is checked once more. A sentence with no answer stays failed, and is cut.
    answered = {each.sentence["id"] for offer in offers for each in offer.repair.failed}
    waiting = {each.sentence["id"] for each in walk(old) if not each.sentence["verdict"]}
    marks = [
        SetVerdict(s["id"], None if s["id"] in answered else s["verdict"], mended=True)
        for s, *_ in walk(piece)
        if s["author"] == "model" and s["id"] not in waiting and (not s["verdict"] or failed(s["verdict"]))
    ]
    summary = f"Reworded {len(answered)} of {counted(len(queried), 'sentence')}"
    return reported(summary, {"piece": apply(piece, marks, by="model")})


class Rewording(NamedTuple):
    repair: Repair
    text: str
    sent: Sequence[str]
    """The ids of the passages that the model saw."""


def offers_for(state: AgencyState, ports: Ports, repairs: Sequence[Repair]) -> Iterator[Rewording]:
    """Only those that can be used. With none, a sentence is cut, and the cut is listed with its reason."""
    evidence = {repair.text: _evidence(state, ports, repair) for repair in repairs}

    def parts(repair: Repair) -> dict[str, int]:
        passages = {id_: estimate_tokens(passage.text) for id_, passage in evidence[repair.text].items()}
        return {repair.text: 80 + estimate_tokens(repair.text) * 5 // 2, **passages}

    for batch in batches(repairs, parts, state["room"] - FIXED_TOKENS):
        texts = " ".join(repair.text for repair in batch)
        request = prompts.request(
            "mend",
            state["tier"],
            state,
            reply_tokens=60 + estimate_tokens(texts) + 20 * len(batch),
            evidence={id_: passage for repair in batch for id_, passage in evidence[repair.text].items()},
            schema=schema_of(Mends),
            repairs=batch,
            given=bearing_on(texts, user_words(state)),
        )
        with suppress(NoGoodReply, TooLarge):
            sent, mends = ports.model.ask(request, lambda reply: (reply.sent, parsed(Mends, reply)))
            offered = {fix.number: fix.text for fix in mends.fixes}
            for number, repair in enumerate(batch, 1):
                if _is_usable(repair, text := offered.get(number, "")):
                    yield Rewording(repair, text, sent)


def with_offers(state: AgencyState, offers: Sequence[Rewording]) -> Piece:
    paragraphs, fixes, lines = list[ShownParagraph](), list[Fix](), list[Edit]()
    for repair, text, _ in offers:
        if repair.paragraph:
            paragraphs.append(repair.paragraph)
            fixes.append(Fix(first=len(paragraphs), last=len(paragraphs), text=text))
        else:
            sentence = repair.failed[0].sentence
            lines.append(Replace(sentence["id"], {**sentence, "text": plain_line(text)}))
    sent = {id_ for offer in offers for id_ in offer.sent}
    return apply(with_fixes(state, paragraphs, fixes, sent) if fixes else state["piece"], lines, by="model")


def _repairs(piece: Piece, queried: Sequence[Located]) -> list[Repair]:
    repairs = [Repair(None, [each]) for each in queried if not each.block or each.block["kind"] == "figure"]
    by_id = {each.sentence["id"]: each for each in queried if each.block and each.block["kind"] != "figure"}
    for paragraph in paragraphs_of(piece["sections"]):
        if own := [by_id[s["id"]] for s in sentences_in(paragraph.blocks) if s["id"] in by_id]:
            repairs.append(Repair(paragraph, own))
    return repairs


def _is_usable(repair: Repair, text: str) -> bool:
    if not repair.paragraph:
        return 0 < len(plain_line(text)) < 2 * len(repair.text) + 60
    written = parse(text)
    first, *more = written["sections"]
    if more or written["title"]["text"] or not first["blocks"]:
        return False
    sound = [s["text"] for s in sentences_in(repair.paragraph.blocks) if not failed(s["verdict"])]
    is_back = any(share_in(cut, text) >= BACK > share_in(cut, repair.text) for cut in repair.cut)
    return not is_back and (not sound or share_in(" ".join(sound), text) >= KEPT)


def _evidence(state: AgencyState, ports: Ports, repair: Repair) -> dict[str, Passage]:
    """What the true version could come from. A fault of another kind needs no passage."""
    ids, found = list[str](), list[Passage]()
    for each in repair.failed:
        verdict = each.sentence["verdict"]
        if verdict and verdict.get("fault", "not_stated") in ("not_stated", "contradicted"):
            ids += [*PASSAGE_ID.findall(reason_of(each)), *each.sentence["cites"][:2]]
            found += retrieval.search(state, ports, [each.sentence["text"][:600]], 1)
    return ports.library.passages([*ids, *ports.library.keep(found)])
