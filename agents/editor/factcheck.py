"""The one way in which any text is checked: code queries, the judge rules, and code verifies its proofs."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import cast

from agents.brief import traits
from agents.checks.claims import Examiner, Finding, complaint, examine_unsourced, records_of, settled
from agents.checks.cues import cue
from agents.checks.record import Record, record_of
from agents.checks.verdict import Verdict, failed
from agents.draft import outline
from agents.draft.verdicts import key, text_key
from agents.editor.judge import Case, hear
from agents.ports import Desk, Model, Passage
from agents.retrieval import defused
from agents.state import AgencyState
from agents.text.prose import CITE, rewrite, sentences, with_cites
from agents.text.words import count_words, estimate_tokens

RESULTS = 4
SHOWN_WHOLE = 4_000
"""Someone else's text is heard with all its sources, if they are no more than so many tokens."""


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


def verify(state: AgencyState, desk: Desk, drafts: Sequence[Draft], given: str = "") -> list[Checked]:
    """Check texts of a thread. `given` counts as the user's words, like the brief."""
    readable = {*(source.source for source in desk.library.named()), *state["found"]}

    def vouches(passage: Passage) -> bool:
        # The files behind marketing copy are the client's own word. A page could have planted a link.
        is_page = "://" in passage.source or passage.source.lower().endswith(("html", "htm"))
        return traits(state["brief"]["format"]).selling and not is_page

    return Checker(
        desk.model if desk.has_judge else None,
        lambda query, limit: defused(desk.library.search(query, limit, state["found"])),
        cache(lambda source: defused(desk.library.read(source)) if source in readable else []),
        desk.library.keep,
        "\n".join(filter(None, [given, outline.brief_text(state)])),
        state["brief"]["language"],
        vouches,
    ).check(drafts)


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
        parts = [(list(self._cases(_headings_of(draft))), list(self._cases(draft))) for draft in drafts]
        if self.judge:
            heard = (case for part in parts for cases in part for case in cases if not case.finding.is_final)
            hear(list(map(self._made_ready, heard)), self.judge, self.given, marks=not self.only_reports)
        return [self._checked(draft, *part) for draft, part in zip(drafts, parts, strict=True)]

    def _cases(self, draft: Draft) -> Iterator[Case]:
        examiner = Examiner(draft.text, self.given, self.language, self.vouches)
        units, records, unsourced = examiner.units, records_of(draft.evidence), []
        if not records and not self.only_reports:
            unsourced = examine_unsourced(draft.text, brief=self.given, language=self.language)
        size = sum(estimate_tokens(record.text) for record in records.values())
        is_whole = self.only_reports and 0 < size <= SHOWN_WHOLE
        for index in (index for index, unit in enumerate(units) if key(unit) not in draft.known):
            found = unsourced[index] if unsourced else examiner.examine(index, records)
            case = Case(examiner, index, found, records, examiner.headings[index] or draft.under)
            if is_whole:
                case.excerpts = {id_: set(range(len(record.sentences))) for id_, record in records.items()}
            elif not unsourced:
                self._look_further(case)
            if text_key(found.sentence.text) in draft.own:
                case.finding = _as_written(case.finding, case.records)
            yield case

    def _look_further(self, case: Case) -> None:
        """Search all the sources for what its passages lack, and for what may supersede its advice."""
        found, examiner, likeness = case.finding, case.examiner, case.examiner.likenesses[case.index]
        stance, cited = examiner.stances[case.index], [case.records[id_] for id_ in found.cites]
        advises = stance == "advice" or cue("recommends", examiner.language).search(likeness.text)
        lacks = stance == "factual" and len(likeness.missing(*cited)) > 2
        if not (found.queries or advises or lacks or self.only_reports):
            return
        best = self.search(found.sentence.text, RESULTS)
        others = [p for query in found.queries[:RESULTS] for p in self.search(query.text, RESULTS)]
        # With ids for now: only those that the sentence turns out to need are kept with the thread.
        pool = records_of({f"?{n}": p for n, p in enumerate([*self._around(*cited), *best, *others])})
        pool = {**case.records, **pool}
        again = examiner.examine(case.index, pool)
        near = [p for p in best if self.only_reports or (advises and likeness.share(record_of(p)) >= 0.5)]
        rivals = self._kept(case, [p for p in near if p not in (r.passage for r in cited)][:2])
        cites = self._kept(case, [pool[id_].passage for id_ in again.cites])
        case.finding, case.rivals = (
            replace(again, cites=tuple(cites), nearby=(*rivals, *found.nearby)),
            rivals,
        )

    def _kept(self, case: Case, passages: Sequence[Passage]) -> list[str]:
        kept = dict(zip(self.keep(passages), passages, strict=True))
        case.records = {**case.records, **records_of(kept)}
        return list(kept)

    def _around(self, *records: Record, steps: Sequence[int] = (-1, 1)) -> list[Passage]:
        """The passages that stand next to these in their documents."""
        places = ((r.passage, r.passage.position, self.read(r.passage.source)) for r in records)
        held = [(at + step, whole) for p, at, whole in places for step in steps if p in whole[at : at + 1]]
        return [whole[at] for at, whole in held if 0 <= at < len(whole)]

    def _made_ready(self, case: Case) -> Case:
        """The judge hears it as it was written, with the parts of the sources that bear on it."""
        found, sentence, likeness = case.finding, case.finding.sentence, case.examiner.likenesses[case.index]
        cited = [id_ for id_ in sentence.cites if id_ in case.records]
        is_bare = not cited and case.examiner.stances[case.index] == "factual"
        near = [id_ for id_ in found.nearby[: is_bare and 1] if likeness.closest(case.records[id_])[0] > 2]
        near += found.nearby if found.queries or not case.examiner.is_cited else case.rivals
        denies = cue("denial", case.examiner.language).search
        calculates = any(query.figure for query in found.queries)
        for id_ in dict.fromkeys([*cited, *found.cites, *near[:3]]):
            record = case.records[id_]
            own, whole = likeness.excerpt(record), set(range(len(record.sentences)))
            case.excerpts[id_] = case.excerpts.get(id_, set()) | (whole if calculates else own & whole)
            for other in map(record_of, self._around(record) if id_ not in near or calculates else []):
                # What "it" stands for, a denial that follows, or the table that a figure comes from.
                new = [i for i, text in enumerate(other.sentences) if text not in record.sentences]
                is_before = other.passage.position < record.passage.position
                may_deny = found.verdict == "supported" or any(map(denies, other.sentences[:2]))
                edge = new[-2:] * (-1 in own) if is_before else new[: may_deny and len(whole) in own]
                is_table = calculates and len(other.figures) * 5 > count_words(other.text)
                for kept in self._kept(case, [other.passage] if edge or is_table else []):
                    case.excerpts[kept] = case.excerpts.get(kept, set()).union(new if is_table else edge)
        line = with_cites(outline.one_line(sentence.text), cited)
        case.line = sentence.raw if sentence.kind == "code" else "# " * sentence.is_subheading + line
        return case

    def _checked(self, draft: Draft, headings: list[Case], cases: list[Case]) -> Checked:
        units = sentences(draft.text)
        verdicts, moved = [draft.known.get(key(unit)) for unit in units], {}
        passages: list[dict[str, Passage]] = [{} for _ in units]
        for case in cases:
            verdict = verdicts[case.index] = self._verdict(case)
            found, unit = case.finding, units[case.index]
            near = found.nearby if failed(verdict) else found.nearby[: not found.cites]
            if verdict["ruling"] != "no_claim":
                passages[case.index] = {id_: case.records[id_].passage for id_ in (*found.cites, *near)}
            if unit.cites != found.cites and not (self.only_reports or text_key(unit.text) in draft.own):
                moved[case.index] = with_cites(unit.raw, found.cites)
        text = rewrite(draft.text, moved) if moved else draft.text
        # A mark can change where a sentence seems to end, and then the verdicts would not line up.
        text = text if len(sentences(text)) == len(units) else draft.text
        return Checked(text, list(filter(None, verdicts)), list(map(self._verdict, headings)), passages)

    def _verdict(self, case: Case) -> Verdict:
        found, is_guess = case.finding, case.finding.verdict == "doubt"
        if self.judge and not found.is_final:
            verdict = self._judged(case)
        else:
            # In a piece, what nobody can confirm does not ship.
            ruling = "unsupported" if is_guess and not self.only_reports else found.fallback
            reason = found.reason if ruling == "unsupported" else ""
            verdict = {"ruling": ruling, "by": "guess" if is_guess else "code", "reason": reason}
        verdict |= {"working": list(case.finding.working), "common": list(case.finding.common)}
        verdict["unnamed"] = [query.text for query in found.queries if query.kind == "identifier"]
        return cast(Verdict, {name: value for name, value in verdict.items() if value})

    def _judged(self, case: Case) -> Verdict:
        examiner, sentence = case.examiner, case.finding.sentence
        records = {id_: case.shown[id_] for id_ in (*case.excerpts, *case.shown) if id_ in case.shown}
        offers = {q: [o.proof for o in case.offers if o.answers(q.text)] for q in case.finding.queries}
        found = settled(case.finding, offers, records | {"given": examiner.brief})
        reason = "; ".join(filter(None, [complaint(found.queries), case.objection]))
        # Code's choice stands where it holds a figure or a quotation, since the judge's may not.
        is_tied = any(query.kind in ("number", "quotation") for query in examiner.queries[case.index])
        cites = [*found.cites, *case.named] if is_tied else case.named or found.cites
        cites = [
            id_ for id_ in dict.fromkeys(cites) if id_ in records and sentence.kind not in ("heading", "code")
        ]
        if not sentence.cites and not self.only_reports:
            # What the Writer left bare gets one citation at most, and none unless the judge accepts it.
            cites = [] if reason else cites[:1]
        case.finding = replace(found, cites=tuple(cites))
        case.records = {**records, **case.records}
        if reason:
            return {"ruling": "unsupported", "by": "judge" if case.objection else "code", "reason": reason}
        is_given = examiner.likenesses[case.index].share(examiner.brief) > 0.5
        is_backed = self.only_reports or is_given or found.working
        is_claim = cites or (is_backed and examiner.stances[case.index] == "factual")
        return {"ruling": "supported" if is_claim else "no_claim", "by": "judge"}


def _headings_of(draft: Draft) -> Draft:
    lines = (f"## {outline.one_line(heading).strip('# ') or '…'}" for heading in draft.headings)
    cited = {id_: draft.evidence[id_] for id_ in CITE.findall(draft.text) if id_ in draft.evidence}
    return Draft("\n\n".join(lines), cited or draft.evidence)


def _as_written(found: Finding, records: Mapping[str, Record]) -> Finding:
    """A citation that may not be moved fails if it names none of the places that back its sentence."""
    cited = {records[id_].passage.place for id_ in found.sentence.cites if id_ in records}
    backers = [records[id_].passage for id_ in found.cites]
    if not cited or not backers or any(passage.place in cited for passage in backers):
        return found
    reason = f"it cites the wrong passage; the nearest is in “{backers[0].heading or backers[0].title}”"
    return Finding(found.sentence, "unsupported", found.cites, reason, "unsupported", is_final=True)
