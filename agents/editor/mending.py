"""The Writer mends each failed sentence in its paragraph, all in one call."""

from collections.abc import Sequence
from typing import NamedTuple

from agents import prompts, retrieval
from agents.checks.judge import PASSAGE_ID, bearing_on
from agents.editor.checking import failures, reason_of
from agents.instructions import user_words
from agents.piece.apply import apply
from agents.piece.edits import Edit, Replace, SetVerdict
from agents.piece.parse import parse
from agents.piece.types import Piece, failed
from agents.piece.walk import Located, sentences_in, walk
from agents.ports import NoGoodReply, Passage, Ports, TooLarge
from agents.prompts.notation import plain_line
from agents.prompts.schemas import Shape, parsed, schema_of
from agents.rewriting import Fix, Paragraph, paragraphs_of, with_fixes
from agents.state import AgencyState, Update, reported, warned
from agents.text.likeness import share_in
from agents.text.words import counted, estimate_tokens

FIXED_TOKENS = 1_200
KEPT = 0.6
"""A mend that keeps less of its paragraph's sound words would cost more than the cut."""


class Mend(Shape):
    number: int
    text: str


class Mends(Shape):
    fixes: list[Mend]


class Job(NamedTuple):
    paragraph: Paragraph | None
    """None for the title, a heading or a field."""
    failed: list[Located]

    @property
    def text(self) -> str:
        return self.paragraph.markdown() if self.paragraph else self.failed[0].sentence["text"]


def needs_mending(state: AgencyState) -> bool:
    return bool(failures(state["piece"], mended=False))


def mend(state: AgencyState, ports: Ports) -> Update:
    old, warnings = state["piece"], []
    queried = failures(old, mended=False)
    jobs = _jobs(old, queried)
    try:
        offered, sent = _ask(state, ports, jobs)
    except (NoGoodReply, TooLarge):
        offered, sent = [""] * len(jobs), set()
        warnings.append("The model gave no usable mend, so the sentences that failed the checks were cut.")
    usable = [(job, text) for job, text in zip(jobs, offered, strict=True) if _is_usable(job, text)]
    lines: list[Edit] = [
        Replace(job.failed[0].sentence["id"], {**job.failed[0].sentence, "text": plain_line(text)})
        for job, text in usable
        if not job.paragraph
    ]
    rewrites = [(job.paragraph, text) for job, text in usable if job.paragraph]
    fixes = [Fix(first=n, last=n, text=text) for n, (_, text) in enumerate(rewrites, 1)]
    piece = with_fixes(state, [paragraph for paragraph, _ in rewrites], fixes, sent) if fixes else old
    piece = apply(piece, lines, by="model")
    # What the Writer stands by is checked once more. A sentence with no answer stays failed, and is cut.
    answered = {each.sentence["id"] for job, _ in usable for each in job.failed}
    waiting = {each.sentence["id"] for each in walk(old) if not each.sentence["verdict"]}
    marks = [
        SetVerdict(s["id"], None if s["id"] in answered else s["verdict"], mended=True)
        for s in (each.sentence for each in walk(piece))
        if s["author"] == "model" and s["id"] not in waiting and (not s["verdict"] or failed(s["verdict"]))
    ]
    update: Update = {"piece": apply(piece, marks, by="model"), "warnings": warned(state, *warnings)}
    return reported(f"Reworded {len(answered)} of {counted(len(queried), 'sentence')}", update)


def _jobs(piece: Piece, queried: Sequence[Located]) -> list[Job]:
    jobs = [Job(None, [each]) for each in queried if not each.block or each.block["kind"] == "figure"]
    by_id = {each.sentence["id"]: each for each in queried if each.block and each.block["kind"] != "figure"}
    for paragraph in paragraphs_of(piece["sections"]):
        if own := [by_id[s["id"]] for s in sentences_in(paragraph.blocks) if s["id"] in by_id]:
            jobs.append(Job(paragraph, own))
    return jobs


def _is_usable(job: Job, text: str) -> bool:
    if not job.paragraph:
        return 0 < len(plain_line(text)) < 2 * len(job.text) + 60
    written, sound = (
        parse(text),
        [s["text"] for s in sentences_in(job.paragraph.blocks) if not failed(s["verdict"])],
    )
    is_one_place = (
        written["sections"][0]["blocks"] and not written["sections"][1:] and not written["title"]["text"]
    )
    return bool(is_one_place) and (not sound or share_in(" ".join(sound), text) >= KEPT)


def _evidence(state: AgencyState, ports: Ports, jobs: Sequence[Job]) -> dict[str, Passage]:
    """What the true version could come from. A fault of another kind needs no passage."""
    ids, found = list[str](), list[Passage]()
    for each in (each for job in jobs for each in job.failed):
        if (verdict := each.sentence["verdict"]) and verdict.get("fault", "not_stated") in (
            "not_stated",
            "contradicted",
        ):
            ids += [*PASSAGE_ID.findall(reason_of(each)), *each.sentence["cites"][:2]]
            found += retrieval.search(state, ports, [each.sentence["text"][:600]], 1)
    return ports.library.passages([*ids, *ports.library.keep(found)])


def _ask(state: AgencyState, ports: Ports, jobs: Sequence[Job]) -> tuple[list[str], set[str]]:
    """The text offered for each job, and the passages sent. What does not fit one request is halved."""
    evidence, texts = _evidence(state, ports, jobs), " ".join(job.text for job in jobs)
    request = prompts.request(
        "mend",
        state["tier"],
        state,
        reply_tokens=60 + estimate_tokens(texts) + 20 * len(jobs),
        evidence=evidence,
        schema=schema_of(Mends),
        jobs=jobs,
        given=bearing_on(texts, user_words(state)),
    )
    size = estimate_tokens(request.prompt(list(evidence))) + request.reply_tokens * 1.4
    if jobs[1:] and size + FIXED_TOKENS > state["room"]:
        half = len(jobs) // 2
        (first, sent), (rest, more) = _ask(state, ports, jobs[:half]), _ask(state, ports, jobs[half:])
        return first + rest, sent | more
    seen, reply = ports.model.ask(request, lambda reply: (reply.sent, parsed(Mends, reply)))
    offered = {fix.number: fix.text for fix in reply.fixes}
    return [offered.get(number, "") for number in range(1, len(jobs) + 1)], set(seen)
