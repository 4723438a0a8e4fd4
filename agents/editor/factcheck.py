"""The one way in which any text is checked: code queries, the judge rules, and code verifies its proofs."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import cast

from agents.brief import traits
from agents.checks.addresses import foreign_address
from agents.checks.claims import Examiner, Finding, complaint, examine_unsourced
from agents.checks.cues import cue
from agents.checks.figures import figures
from agents.checks.queries import Query, proved
from agents.checks.record import record_of
from agents.checks.verdict import Verdict
from agents.checks.verdict import failed as failed
from agents.checks.wording import atoms
from agents.draft import outline
from agents.draft.verdicts import key, text_key
from agents.editor.judge import Case, hear
from agents.ports import Desk, Model, Passage
from agents.retrieval import defused
from agents.state import AgencyState
from agents.text.prose import CITE, leans_back, rewrite, sentences, with_cites
from agents.text.words import count_words

HELD_WHOLE = 60
"""Up to so many passages are all held against each sentence. Among more, it is looked up."""
RESULTS = 4
LEAST_NEAR = 0.34


@dataclass(frozen=True)
class Draft:
    text: str
    evidence: Mapping[str, Passage]
    headings: Sequence[str] = ()
    """Titles, headings and fields: checked with it, and never given a mark."""
    known: Mapping[str, Verdict] = field(default_factory=dict)
    """By sentence key. These sentences are left as they are."""
    own: Collection[str] = ()
    """Keys of the user's sentences, whose citations may not move."""
    under: str = ""
    """The heading that it stands under."""


@dataclass(frozen=True)
class Checked:
    text: str
    """The same text with its citations put right."""
    verdicts: list[Verdict]
    headings: list[Verdict]
    passages: list[dict[str, Passage]]
    """For each sentence checked now, what supports it or comes nearest."""
    found: list[str]
    """Passages from outside its evidence that a sentence now cites, or failed against."""

    @property
    def outcomes(self) -> list[Verdict]:
        return self.verdicts


def verify(state: AgencyState, desk: Desk, drafts: Sequence[Draft], given: str = "") -> list[Checked]:
    """Check texts of a thread. `given` counts as the user's words, like the brief."""
    readable = {*(source.source for source in desk.library.named()), *state["found"]}
    is_selling = traits(state["brief"]["format"]).selling

    def vouches(passage: Passage) -> bool:
        # The files behind marketing copy are the client's own word. A page could have planted a link.
        is_page = "://" in passage.source or passage.source.lower().endswith(("html", "htm"))
        return is_selling and not is_page

    return Checker(
        desk.model if desk.has_judge else None,
        lambda query, limit: defused(desk.library.search(query, limit, state["found"])),
        cache(lambda source: defused(desk.library.read(source)) if source in readable else []),
        desk.library.keep,
        "\n".join(filter(None, [given, outline.brief_text(state)])),
        state["brief"]["language"],
        vouches,
    ).check(drafts)


@dataclass
class _Claim:
    """A sentence on its way through the checks."""

    examiner: Examiner
    index: int
    finding: Finding
    pool: dict[str, Passage]
    case: Case | None = None


@dataclass(frozen=True)
class Checker:
    judge: Model | None
    search: Callable[[str, int], list[Passage]]
    read: Callable[[str], list[Passage]]
    keep: Callable[[Sequence[Passage]], list[str]]
    given: str
    language: str
    vouches: Callable[[Passage], bool] = lambda _: True
    only_reports: bool = False
    """The text is not ours to cite or cut: it is held against all the sources, and code may guess."""

    def check(self, drafts: Sequence[Draft]) -> list[Checked]:
        parts = [(self._claims(self._headings_of(draft)), self._claims(draft)) for draft in drafts]
        if self.judge:
            heard = [claim for part in parts for claims in part for claim in claims if claim.case]
            hear([claim.case for claim in heard if claim.case], self.judge, self.given)
            hear([case for claim in heard if (case := self._appeal(claim))], self.judge, self.given)
        return [self._checked(draft, *part) for draft, part in zip(drafts, parts, strict=True)]

    def _headings_of(self, draft: Draft) -> Draft:
        lines = (f"## {outline.one_line(heading).strip('# ') or '…'}" for heading in draft.headings)
        cited = {id_: draft.evidence[id_] for id_ in CITE.findall(draft.text) if id_ in draft.evidence}
        return Draft("\n\n".join(lines), cited or draft.evidence)

    def _claims(self, draft: Draft) -> list[_Claim]:
        examiner = Examiner(draft.text, self.given, self.language, self.vouches)
        units = examiner.units
        fresh = [index for index, unit in enumerate(units) if key(unit) not in draft.known]
        if not draft.evidence and not self.only_reports:
            findings = examine_unsourced(draft.text, brief=self.given, language=self.language)
            return [_Claim(examiner, index, findings[index], {}) for index in fresh]
        cited, is_whole = {id_ for unit in units for id_ in unit.cites}, 0 < len(draft.evidence) <= HELD_WHOLE
        evidence = {id_: passage for id_, passage in draft.evidence.items() if is_whole or id_ in cited}
        background = {} if cited or all(unit.is_subheading for unit in units) else evidence
        claims: list[_Claim] = []
        for index in fresh:
            claim = self._examined(examiner, index, evidence, is_whole=is_whole)
            if text_key(units[index].text) in draft.own:
                claim.finding = _as_written(claim.finding, claim.pool)
            if self.judge and not claim.finding.is_final:
                claim.case = self._case(claim, background, draft.under)
                claim.case.follows = claims[-1].case if claims and claims[-1].index == index - 1 else None
            claims.append(claim)
        return claims

    def _examined(
        self, examiner: Examiner, index: int, evidence: dict[str, Passage], *, is_whole: bool
    ) -> _Claim:
        """Held against the evidence and, if that does not settle it, against all the sources."""
        finding = examiner.examine(index, evidence)
        sentence = finding.sentence
        advises = examiner.stances[index] == "advice" or cue("recommends", examiner.language).search(
            sentence.text
        )
        is_open = finding.queries or finding.fallback == "unsupported" or advises or not is_whole
        if not is_open or (self.only_reports and is_whole):
            return _Claim(examiner, index, finding, evidence)
        best = self.search(sentence.text, RESULTS)
        others = [
            passage for query in finding.queries[:RESULTS] for passage in self.search(query.text, RESULTS)
        ]
        beside = [passage for id_ in finding.cites for passage in self._beside(evidence[id_]) if passage]
        pool = evidence | _lent([*best, *others, *beside], evidence)
        finding, likeness = examiner.examine(index, pool), examiner.likeness(index)
        # Outdated advice must meet what supersedes it.
        rivals = [
            p for p in best if self.only_reports or (advises and likeness.share([record_of(p)]) >= LEAST_NEAR)
        ]
        ids = {passage: id_ for id_, passage in pool.items()}
        rival_ids = [ids[passage] for passage in rivals if ids[passage] not in finding.cites][:2]
        nearby = list(dict.fromkeys([*finding.nearby, *rival_ids]))
        lent = [id_ for id_ in (*finding.cites, *nearby) if id_ not in evidence]
        kept = dict(zip(lent, self.keep([pool[id_] for id_ in lent]), strict=True))
        cites, near = (tuple(kept.get(id_, id_) for id_ in own) for own in (finding.cites, nearby))
        pool = evidence | {new: pool[old] for old, new in kept.items()}
        return _Claim(examiner, index, replace(finding, cites=cites, nearby=near), pool)

    def _beside(self, passage: Passage) -> tuple[Passage | None, Passage | None]:
        document, at = self.read(passage.source), passage.position
        if passage not in document[at : at + 1]:
            return None, None
        return document[at - 1] if at else None, next(iter(document[at + 1 : at + 2]), None)

    def _case(self, claim: _Claim, background: Mapping[str, Passage], under: str) -> Case:
        finding, examiner, index = claim.finding, claim.examiner, claim.index
        needed = [*finding.cites, *finding.nearby]
        if any(query.figure for query in finding.queries):
            # The table that a figure is worked out from has few words to be found by.
            tables = [
                p for id_ in needed[:2] for p in self._beside(claim.pool[id_]) if p and _is_mostly_figures(p)
            ]
            claim.pool = claim.pool | dict(zip(ids := self.keep(tables), tables, strict=True))
            needed += ids
        sentence, before = finding.sentence, index - 1
        while sentence.kind == "row" and before > 0 and examiner.units[before].kind == "row":
            before -= 1
        line = sentence.raw if sentence.kind == "code" else outline.one_line(sentence.text)
        if sentence.kind != "code" and not self.only_reports:
            line = with_cites(line, finding.cites)
        return Case(
            finding,
            f"# {line}" if sentence.is_subheading else line,
            {id_: self._in_context(claim, id_, background) for id_ in needed},
            background,
            examiner.headings[index] or under,
            outline.one_line(examiner.units[before].text)[:300]
            if index and not sentence.is_subheading
            else "",
        )

    def _in_context(self, claim: _Claim, id_: str, background: Mapping[str, Passage]) -> Passage:
        """With what its "it" stands for, and with what follows if the claim is its last word."""
        passage, record = claim.pool[id_], record_of(claim.pool[id_])
        if (self.only_reports and background) or id_ not in claim.finding.cites or not record.sentences:
            return passage
        before, following = self._beside(passage)
        text, nearest = passage.text, claim.examiner.likeness(claim.index).closest(record)[1]
        if before and leans_back(record.sentences[0], record.language):
            text = " ".join([*record_of(before).sentences[-2:], text])
        for sentence in record_of(following).sentences[:1] if following else ():
            answers = leans_back(sentence, record.language) or cue("denial", record.language).search(sentence)
            if answers or nearest == len(record.sentences) - 1:
                text = f"{text} {sentence[:400]}"
        return replace(passage, text=text)

    def _appeal(self, claim: _Claim) -> Case | None:
        """A second hearing, if another passage has what the cited ones lack."""
        case, finding, examiner = claim.case, claim.finding, claim.examiner
        if not case or not case.objection or finding.sentence.kind in ("heading", "code"):
            return None
        held = {id_: claim.pool[id_] for id_ in finding.cites} if finding.sentence.cites else case.shown
        likeness, around = (
            examiner.likeness(claim.index),
            examiner.units[max(0, claim.index - 1) : claim.index + 2],
        )
        missing = likeness.missing(map(record_of, [*held.values(), examiner.brief.passage]))
        close = [claim.pool[id_] for unit in around for id_ in unit.cites if id_ in claim.pool]
        close += [passage for id_ in finding.cites for passage in self._beside(claim.pool[id_]) if passage]

        def gain(passage: Passage) -> float:
            return len(missing & record_of(passage).stems) + (passage in close) if missing else 0

        candidates = [*close, *self.search(finding.sentence.text, RESULTS), *claim.pool.values()]
        related = (p for p in candidates if likeness.share([record_of(p)]) >= LEAST_NEAR)
        if not (best := max(related, key=gain, default=None)) or gain(best) < max(2, len(missing) / 2):
            return None
        [id_] = self.keep([best])
        claim.pool = claim.pool | {id_: best}
        claim.finding = replace(finding, cites=(*(finding.cites if finding.sentence.cites else ()), id_))
        claim.case = replace(self._case(claim, {}, case.heading), earlier=f"{case.objection.rstrip('.')}.")
        claim.case.passages |= case.passages
        return claim.case

    def _checked(self, draft: Draft, headings: list[_Claim], claims: list[_Claim]) -> Checked:
        units = sentences(draft.text)
        ruled = {claim.index: self._verdict(claim) for claim in claims}
        moved = {
            claim.index: with_cites(unit.raw, claim.finding.cites)
            for claim in claims
            if (unit := units[claim.index]).cites != claim.finding.cites
            and not (self.only_reports or text_key(unit.text) in draft.own)
        }
        text = rewrite(draft.text, moved) if moved else draft.text
        passages = {
            claim.index: {id_: claim.pool[id_] for id_ in claim.finding.cites or claim.finding.nearby[:1]}
            for claim in claims
        }
        used = (
            id_
            for c in claims
            for id_ in (*c.finding.cites, *(c.finding.nearby if failed(ruled[c.index]) else ()))
        )
        return Checked(
            # A mark can change where a sentence seems to end, and then the verdicts would not line up.
            text if len(sentences(text)) == len(units) else draft.text,
            [ruled.get(index) or draft.known[key(unit)] for index, unit in enumerate(units)],
            list(map(self._verdict, headings)),
            [passages.get(index, {}) for index in range(len(units))],
            [id_ for id_ in dict.fromkeys(used) if id_ not in draft.evidence],
        )

    def _verdict(self, claim: _Claim) -> Verdict:
        finding = claim.finding
        if claim.case:
            verdict = self._judged(claim, claim.case)
        else:
            # In a piece, what nobody can confirm does not ship.
            is_guess = finding.verdict == "doubt"
            ruling = "unsupported" if is_guess and not self.only_reports else finding.fallback
            verdict = {
                "ruling": ruling,
                "by": "guess" if is_guess else "code",
                "working": list(finding.working),
            }
            verdict["reason"] = finding.reason if failed(verdict) else ""
        verdict["unnamed"] = [query.text for query in finding.queries if query.kind == "identifier"]
        return cast(Verdict, {name: value for name, value in verdict.items() if value})

    def _judged(self, claim: _Claim, case: Case) -> Verdict:
        finding, examiner = claim.finding, claim.examiner
        shown = {id_: case.shown[id_] for id_ in (*case.passages, *case.shown) if id_ in case.shown}
        records = {id_: record_of(passage) for id_, passage in shown.items()} | {"given": examiner.brief}
        cites, working, common, still_open = list(finding.cites), list(finding.working), [], []
        beside = list(finding.figures)
        for query in finding.queries:
            proofs = (
                proved(query, offer, records, beside, examiner.language) for offer in _offers(case, query)
            )
            if not (proof := next(filter(None, proofs), None)):
                still_open.append(query)
                continue
            working += filter(None, [proof.working])
            common += [query.text] * proof.is_common
            beside += filter(None, [query.figure])
            if query.kind != "name" and finding.sentence.kind != "heading":
                cites += [id_ for id_ in proof.passages if id_ in shown and id_ not in cites]
        if reason := "; ".join(filter(None, [complaint(still_open), case.objection])):
            claim.finding = replace(
                finding, cites=tuple(i for i in cites if self.only_reports or finding.sentence.cites)
            )
            return {"ruling": "unsupported", "by": "judge" if case.objection else "code", "reason": reason}
        claim.finding = replace(finding, cites=tuple(cites if finding.sentence.cites else cites[:1]))
        claim.pool = shown | claim.pool
        is_given = examiner.likeness(claim.index).share([examiner.brief]) > 0.5
        is_claim = cites or (finding.stance == "factual" and (self.only_reports or is_given or working))
        return {
            "ruling": "supported" if is_claim else "no_claim",
            "by": "judge",
            "working": working,
            "common": common,
        }


def _offers(case: Case, query: Query) -> Iterator[str]:
    own = set(atoms(query.text))
    for offer in case.offers:
        if (named := set(atoms(offer.query))) and (named <= own or own <= named):
            yield offer.proof


def _is_mostly_figures(passage: Passage) -> bool:
    return len(figures(passage.text, passage.language)) * 5 > count_words(passage.text)


def _lent(passages: Sequence[Passage], evidence: Mapping[str, Passage]) -> dict[str, Passage]:
    """With ids for now. Only those that a sentence needs are kept with the thread."""
    held = set(evidence.values())
    return {f"?{n}": passage for n, passage in enumerate(dict.fromkeys(passages)) if passage not in held}


def _as_written(finding: Finding, pool: Mapping[str, Passage]) -> Finding:
    """A citation that may not be moved fails if it names none of the places that back its sentence."""
    cited = {pool[id_].place for id_ in finding.sentence.cites if id_ in pool}
    if not cited or not finding.cites or any(pool[id_].place in cited for id_ in finding.cites):
        return finding
    nearest = pool[finding.cites[0]]
    reason = f"it cites the wrong passage; the nearest is in “{nearest.heading or nearest.title}”"
    return Finding(finding.sentence, "unsupported", finding.cites, reason, "unsupported", is_final=True)


foreign_link = foreign_address


def check(
    text: str,
    evidence: Mapping[str, Passage],
    model: Model,
    *,
    brief: str,
    language: str,
    known: Mapping[str, Verdict],
) -> Checked:
    ids = {passage: id_ for id_, passage in evidence.items()}
    judge = None if model.is_small("fast") else model
    checker = Checker(
        judge, lambda *_: [], lambda _: [], lambda kept: [ids[p] for p in kept], brief, language
    )
    return checker.check([Draft(text, evidence, known=known)])[0]
