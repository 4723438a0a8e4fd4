"""Checking in layers: code first, then the fast model for what code can neither pass nor fail."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from agents import prompts
from agents.checks.claims import Finding, examine, examine_unsourced
from agents.checks.cues import cue, plain
from agents.checks.numerals import numbers
from agents.checks.record import Record, record_of
from agents.checks.verdict import Verdict, upgraded_verdict
from agents.checks.verdict import failed as failed
from agents.draft.verdicts import key
from agents.ports import Model, Passage, Rejected, Reply
from agents.prompts.schemas import Shape, parsed, schema_of
from agents.text.language import detect_language
from agents.text.prose import leans_back, rewrite, sentences, with_cites
from agents.text.words import count_words, estimate_tokens, terms

WINDOW_TOKENS = 3200
"""Evidence and sentences in one call of the judge. With its reply, that fits a free quota."""
LEAST_SHARED = 3
LABEL = re.compile(r"\*\*[^*]+\*\*[.:]?")
LINK = re.compile(r"(?:https?://|\bwww\.)[^\s<>()\[\]\"“”]*[^\s<>()\[\]\"“”.,;:!?*_`]", re.I)


class Objection(Shape):
    number: int
    reason: str


class Judgement(Shape):
    unsupported: list[Objection]


@dataclass(frozen=True)
class Checked:
    text: str
    """The same text with its citations put right."""
    outcomes: list[Verdict]


def check(
    text: str,
    evidence: Mapping[str, Passage],
    model: Model,
    *,
    brief: str,
    language: str,
    known: Mapping[str, Verdict],
    as_written: Collection[int] = (),
    heading: str = "",
    selling: bool = False,
) -> Checked:
    """Check each sentence that has no verdict in `known`. Those in `as_written` keep their citations."""
    if evidence:
        findings = examine(text, evidence, brief=brief, language=language)
    else:
        findings = examine_unsourced(text, brief=brief, language=language)
    if not model.is_small("fast") and any(finding.sentence.cites for finding in findings):
        findings = [_without_stray_cites(finding, evidence, language) for finding in findings]
    fresh = {index: f for index, f in enumerate(findings) if key(f.sentence) not in known}
    moved = {
        index: with_cites(finding.sentence.raw, finding.cites)
        for index, finding in fresh.items()
        if finding.cites != finding.sentence.cites and index not in as_written
    }
    if model.is_small("fast"):
        doubts = {index: finding for index, finding in fresh.items() if finding.verdict == "doubt"}
        ruled = {i: "no_claim" if not evidence else finding.reason for i, finding in doubts.items()}
    else:
        queried = {i: f for i, f in fresh.items() if is_for_the_judge(f, evidence, language, selling=selling)}
        ruled = judge(queried, evidence, model, brief, findings, heading)
    ruled |= {i: why for i in as_written if i in fresh and (why := _miscited(fresh[i], evidence, language))}
    outcomes = [
        known.get(key(finding.sentence)) or upgraded_verdict(ruled.get(index) or _by_code(finding))
        for index, finding in enumerate(findings)
    ]
    corrected = rewrite(text, moved)
    # A mark can change where a sentence seems to end, and then the outcomes would not line up.
    return Checked(corrected if len(sentences(corrected)) == len(findings) else text, outcomes)


def _miscited(finding: Finding, evidence: Mapping[str, Passage], language: str) -> str:
    """The complaint, if a citation that may not be moved names none of the places that back its sentence."""
    cited = {evidence[id_].place for id_ in finding.sentence.cites if id_ in evidence}
    backing = {evidence[id_].place for id_ in finding.cites}
    if not cited or not backing or cited & backing:
        return ""
    own = {id_: passage for id_, passage in evidence.items() if passage.place in cited}
    if all(each.fallback != "unsupported" for each in examine(finding.sentence.raw, own, language=language)):
        return ""
    nearest = evidence[finding.cites[0]]
    return f"it cites the wrong passage; the nearest is in “{nearest.heading or nearest.title}”"


def _without_stray_cites(finding: Finding, evidence: Mapping[str, Passage], language: str) -> Finding:
    """A writer who cites left this sentence bare. Two words in common must not make a hook a claim."""
    sentence = finding.sentence
    if finding.verdict != "doubt" or sentence.cites or sentence.kind == "row":
        return finding
    if sentence.text.endswith(("?", "？")) or LABEL.fullmatch(sentence.text):
        return replace(finding, cites=())
    own = set(terms(sentence.text, language))
    figures = {number.value for number in numbers(sentence.text, language) if number.in_digits}

    def is_echoed_by(record: Record) -> bool:
        if _most_shared(own, record) >= max(LEAST_SHARED, len(own) / 3):
            return True
        words = {term for term in own if not term[0].isdigit()}
        return bool(figures) and figures <= record.values and _most_shared(words, record) > 0

    echoed = any(is_echoed_by(record_of(evidence[id_])) for id_ in finding.cites)
    return finding if echoed else replace(finding, cites=())


def _most_shared(own: set[str], record: Record) -> int:
    return max((len(own & stems) for stems in record.sentence_stems), default=0)


def is_for_the_judge(
    finding: Finding, evidence: Mapping[str, Passage], language: str, *, selling: bool = False
) -> bool:
    """A doubt, or a sentence that states no fact outright and can still go against its sources.

    "Take 8 tablets" is advice and "Get paid twice as fast" is a pitch, and either may be false.
    """
    sentence = finding.sentence
    if finding.verdict != "no_claim" or not evidence:
        return finding.verdict == "doubt"
    if sentence.kind not in ("prose", "item") or count_words(re.sub(r"#\w+", "", sentence.text)) <= 2:
        return False
    if selling or cue("advice", language).search(plain(sentence.text).lstrip("*_")):
        return True
    own = set(terms(sentence.text, language))
    is_close = any(_most_shared(own, record_of(passage)) >= LEAST_SHARED for passage in evidence.values())
    return is_close and not sentence.text.endswith(("?", "？"))


def _by_code(finding: Finding) -> str:
    return {"supported": "code", "no_claim": "no_claim"}.get(finding.verdict, finding.reason)


def judge(
    doubts: Mapping[int, Finding],
    evidence: Mapping[str, Passage],
    model: Model,
    brief: str,
    whole: Sequence[Finding],
    heading: str = "",
) -> dict[int, str]:
    """An outcome for each doubt, from as few calls as fit the quota. `whole` is the text that they index."""
    waiting, outcomes = dict(doubts), {}
    while waiting:
        window = _window(waiting, evidence)
        contexts = list(_contexts(whole, list(window), heading))
        sent, objections = _ask_judge(list(window.values()), contexts, evidence, model, brief)
        for number, (index, finding) in enumerate(window.items(), 1):
            # A ruling made without the cited passage is no ruling. The first sentence's are sent first.
            if sent.issuperset(finding.cites):
                outcomes[index] = objections.get(number) or ("judge" if finding.cites else "no_claim")
            elif number == 1:
                outcomes[index] = "it cites more passages than the judge can be shown at once"
        waiting = {index: finding for index, finding in waiting.items() if index not in outcomes}
    return outcomes


def _contexts(whole: Sequence[Finding], indexes: list[int], heading: str) -> Iterator[str]:
    """For each sentence, its heading unless the last one had the same, and what leads up to it."""
    last = ""
    for index in indexes:
        above = (f.sentence.text for f in reversed(whole[:index]) if f.sentence.is_subheading)
        own = next(above, heading)
        parts = [f"under the heading “{own}”." if own != last else ""]
        parts.append("" if index - 1 in indexes else _context(whole, index))
        yield " ".join(filter(None, parts))
        last = own


def _context(whole: Sequence[Finding], index: int) -> str:
    """What a sentence cannot be judged without: its table's header, or what it answers or points back at."""
    sentence = whole[index].sentence
    if sentence.kind == "row":
        return next(f.sentence.text for f in whole if f.sentence.block == sentence.block)
    before = whole[index - 1].sentence if index else None
    if not before or before.kind == "code" or before.is_subheading:
        return ""
    language = detect_language(f"{before.text} {sentence.text}")
    is_needed = before.text.endswith((":", "：", "?", "？")) or leans_back(sentence.text, language)
    return before.text if is_needed else ""


def _window(waiting: Mapping[int, Finding], evidence: Mapping[str, Passage]) -> dict[int, Finding]:
    window: dict[int, Finding] = {}
    cited: set[str] = set()
    size = 0
    for index, finding in waiting.items():
        new = [evidence[id_].text for id_ in finding.cites if id_ not in cited]
        size += estimate_tokens(" ".join([finding.sentence.text, *new]))
        if window and size > WINDOW_TOKENS:
            break
        window[index] = finding
        cited.update(finding.cites)
    return window


def _ask_judge(
    findings: Sequence[Finding],
    contexts: Sequence[str],
    evidence: Mapping[str, Passage],
    model: Model,
    brief: str,
) -> tuple[set[str], dict[int, str]]:
    shown = {id_: evidence[id_] for finding in findings for id_ in finding.cites}
    if not all(finding.cites for finding in findings):
        for id_, passage in evidence.items():
            if estimate_tokens(" ".join(p.text for p in [*shown.values(), passage])) <= WINDOW_TOKENS:
                shown.setdefault(id_, passage)

    def accept(reply: Reply) -> tuple[set[str], dict[int, str]]:
        objections = parsed(Judgement, reply).unsupported
        if any(not 1 <= objection.number <= len(findings) for objection in objections):
            raise Rejected(f"It named a sentence that is not there. They are numbered 1 to {len(findings)}.")
        return set(reply.sent), {o.number: f"the judge objects: {o.reason.strip()}" for o in objections}

    request = prompts.request(
        "judge",
        "fast",
        None,
        reply_tokens=120 + 20 * len(findings),
        evidence=shown,
        schema=schema_of(Judgement),
        brief_text=_beyond(brief, shown.values()),
        contexts=contexts,
        sentences=[" ".join(with_cites(f.sentence.raw, f.cites).split()) for f in findings],
    )
    return model.ask(request, accept)


def _beyond(brief: str, passages: Iterable[Passage]) -> str:
    """The brief without the notes that the judge is shown as passages anyway."""
    shown = " ".join(" ".join(passage.text for passage in passages).split())
    topic, *rest = brief.splitlines() or [""]
    return "\n".join([topic, *(line for line in rest if " ".join(line.split()) not in shown)])


def foreign_link(sentence: str, trusted: str) -> str | None:
    """A link that only a source vouches for. A page could have planted it, so it stays out of the piece."""
    return next((link for link in LINK.findall(sentence) if _bare(link) not in trusted.lower()), None)


def _bare(link: str) -> str:
    return re.sub(r"^(?:https?://)?(?:www\.)?", "", link.lower()).rstrip("/")
