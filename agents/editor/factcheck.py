"""The one way in which any text is checked: code queries, the judge rules, and code verifies its proofs."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import cast

from agents.brief import traits
from agents.checks.claims import Finding, claims_in, complaint, made_up_figures, records_of
from agents.checks.cues import cue
from agents.checks.queries import is_label
from agents.checks.record import Record, record_of
from agents.checks.verdict import Verdict, failed
from agents.draft import outline
from agents.draft.verdicts import key, text_key
from agents.editor.judge import Case, hear
from agents.ports import Ports, Model, Passage
from agents.retrieval import defused
from agents.state import AgencyState
from agents.text.prose import CITE, rewrite, sentences, with_cites
from agents.text.words import estimate_tokens

RESULTS = 4
WHOLE = 4_000
"""Someone else's text is heard with all its sources, if they are no more than so many tokens."""
DIGEST = "E0"
"""The id of evidence that is already cut down to what bears on the text, so the judge sees all of it."""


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


def verify(state: AgencyState, ports: Ports, drafts: Sequence[Draft], given: str = "") -> list[Checked]:
    """Check texts of a thread. `given` counts as the user's words, like the brief."""
    language = state["brief"]["language"]
    readable = {*(source.source for source in ports.library.named()), *state["found"]}

    def vouches(passage: Passage) -> bool:
        # The files behind marketing copy are the client's own word. A page could have planted a link.
        is_page = "://" in passage.source or passage.source.lower().endswith(("html", "htm"))
        return traits(state["brief"]["format"]).selling and not is_page

    return Checker(
        ports.model if ports.has_judge else None,
        lambda query, limit: defused(ports.library.search(query, limit, state["found"])),
        cache(lambda source: defused(ports.library.read(source)) if source in readable else []),
        ports.library.keep,
        "\n".join(filter(None, [given, outline.brief_text(state)])),
        language,
        vouches,
        examples={n for section in state["sections"] for n in made_up_figures(section["text"], language)},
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
    examples: Collection[float] = ()

    def check(self, drafts: Sequence[Draft]) -> list[Checked]:
        parts = [(list(self._cases(_headings_of(draft))), list(self._cases(draft))) for draft in drafts]
        if self.judge:
            heard = (case for part in parts for cases in part for case in cases if not case.finding.is_final)
            hear(list(map(self._made_ready, heard)), self.judge, self.given, marks=not self.only_reports)
        return [self._checked(draft, *part) for draft, part in zip(drafts, parts, strict=True)]

    def _cases(self, draft: Draft) -> Iterator[Case]:
        records = records_of(draft.evidence)
        is_whole = self.only_reports and 0 < sum(estimate_tokens(r.text) for r in records.values()) <= WHOLE
        whole = {id_: set(range(len(record.sentences))) for id_, record in records.items() if is_whole}
        for claim in claims_in(draft.text, self.given, self.language):
            if key(claim.unit) in draft.known:
                continue
            if not records and not self.only_reports:
                yield Case(claim, claim.examine_unsourced(), records)
                continue
            claim.allow_examples(self.examples)
            claim.heading = claim.heading or draft.under
            case = Case(claim, claim.examine(records, self.vouches), records, dict(whole))
            if not is_whole:
                self._look_further(case)
            yield _as_written(case) if text_key(claim.unit.text) in draft.own else case

    def _look_further(self, case: Case) -> None:
        """Search all the sources for what its passages lack, and for what may supersede its advice."""
        claim, found, cited = case.claim, case.finding, [case.records[id_] for id_ in case.finding.cites]
        lacks = found.queries or (claim.stance == "factual" and len(claim.missing(*cited)) > 2)
        if lacks or claim.advises or self.only_reports:
            texts = [claim.text, *(query.text for query in found.queries[:RESULTS])]
            others = [*self._around(*cited), *(p for text in texts for p in self.search(text, RESULTS))]
            held = {record.passage for record in case.records.values()}
            # With ids for now: only those that the sentence turns out to need are kept with the thread.
            lent = {f"?{n}": record_of(p) for n, p in enumerate(dict.fromkeys(others)) if p not in held}
            found = claim.examine(pool := {**case.records, **lent}, self.vouches)
            # Whatever a search finds shares some words, so it is shown only if it answers a need.
            nearby = found.nearby if case.finding.queries or claim.advises else case.finding.nearby
            nearby = tuple(claim.ranked(pool)[:3]) if self.only_reports else nearby
            cites, near = (self._kept(case, [pool[id_] for id_ in ids]) for ids in (found.cites, nearby))
            case.finding = replace(found, cites=cites, nearby=near)

    def _kept(self, case: Case, records: Sequence[Record]) -> tuple[str, ...]:
        kept = dict(zip(self.keep([record.passage for record in records]), records, strict=True))
        case.records = {**case.records, **kept}
        return tuple(kept)

    def _around(self, *records: Record) -> Iterator[Passage]:
        """The passages that stand next to these in their documents."""
        for passage in (record.passage for record in records):
            near = self.read(passage.source)[max(0, passage.position - 1) : passage.position + 2]
            yield from (other for other in near if passage in near and other != passage)

    def _made_ready(self, case: Case) -> Case:
        """With the parts of the sources that bear on it."""
        found, calculates = case.finding, any(query.figure for query in case.finding.queries)
        own = (*filter(case.records.get, found.sentence.cites), *found.cites)
        # A heading or a field with a figure in it states a fact, whatever its grammar.
        is_factual = case.claim.stance == "factual" or any(map(str.isdigit, found.sentence.text))
        for id_ in () if case.passages else dict.fromkeys((*own, *found.nearby)):
            record = case.records[id_]
            wanted = case.claim.excerpt(record, is_fact=id_ in own or (not own and is_factual))
            shown = range(len(record.sentences)) if calculates or id_ == DIGEST else wanted
            case.passages.setdefault(id_, set()).update(shown)
            for other in map(record_of, self._around(record) if id_ in own or calculates else ()):
                if context := _context(other, record, wanted, found):
                    case.passages.setdefault(self._kept(case, [other])[0], set()).update(context)
        return case

    def _checked(self, draft: Draft, headings: list[Case], cases: list[Case]) -> Checked:
        units, fresh = sentences(draft.text), {case.claim.unit: case for case in cases}
        verdicts = [self._verdict(fresh[unit]) if unit in fresh else draft.known[key(unit)] for unit in units]
        passages, moved = [], {}
        for index, (unit, verdict) in enumerate(zip(units, verdicts, strict=True)):
            passages.append(_passages(case, verdict) if (case := fresh.get(unit)) else {})
            is_ours = not self.only_reports and text_key(unit.text) not in draft.own
            if case and is_ours and unit.cites != case.finding.cites:
                moved[index] = with_cites(unit.raw, case.finding.cites)
        text = rewrite(draft.text, moved) if moved else draft.text
        # A mark can change where a sentence seems to end, and then the verdicts would not line up.
        text = text if len(sentences(text)) == len(units) else draft.text
        return Checked(text, verdicts, list(map(self._verdict, headings)), passages)

    def _verdict(self, case: Case) -> Verdict:
        found, is_guess = case.finding, case.finding.verdict == "doubt"
        if self.judge and not found.is_final:
            verdict = self._judged(case)
        else:
            # In a piece, what nobody can confirm does not ship.
            ruling = "unsupported" if is_guess and not self.only_reports else found.fallback
            reason = found.reason if ruling == "unsupported" else ""
            verdict = {"ruling": ruling, "by": "guess" if is_guess else "code", "reason": reason}
        verdict["unnamed"] = list(dict.fromkeys(q.text for q in found.queries if q.kind == "identifier"))
        return cast(Verdict, {name: value for name, value in verdict.items() if value})

    def _judged(self, case: Case) -> Verdict:
        claim, found, proofs = case.claim, case.finding, case.proofs()
        still_open = complaint(query for query in found.queries if query not in proofs)
        reason = "; ".join(filter(None, [still_open, case.objection]))
        # Code's choice stands where it holds a figure or a quotation, since the judge's may not.
        is_tied = not case.named or any(query.kind in ("number", "quotation") for query in claim.queries)
        proving = (id_ for query, proof in proofs.items() for id_ in proof.passages if not query.name)
        cites = [i for i in dict.fromkeys([*found.cites * is_tied, *proving, *case.named]) if i in case.shown]
        if not found.sentence.cites and not self.only_reports:
            # What the Writer left bare gets one citation at most, and none unless the judge accepts it.
            cites = [] if reason or is_label(found.sentence) else cites[:1]
        case.finding, case.records = replace(found, cites=tuple(cites)), {**case.shown, **case.records}
        if reason:
            return {"ruling": "unsupported", "by": "judge" if case.objection else "code", "reason": reason}
        is_backed = self.only_reports or claim.share(claim.brief) > 0.5
        is_claim = cites or (is_backed and claim.stance == "factual")
        return {
            "ruling": "supported" if is_claim else "no_claim",
            "by": "judge",
            "working": [proof.working for proof in proofs.values() if proof.working],
            "common": [query.text for query, proof in proofs.items() if proof.is_common],
        }


def _context(other: Record, record: Record, wanted: set[int], found: Finding) -> list[int]:
    """From a passage's neighbour: the table behind a figure, what "it" stands for, or a denial."""
    new = [i for i, sentence in enumerate(other.sentences) if sentence not in record.sentences]
    if any(query.figure for query in found.queries) and other.is_table:
        return new
    if other.passage.position < record.passage.position:
        return new[-2:] if -1 in wanted else []
    denies = any(map(cue("denial", record.language).search, other.sentences[:2]))
    return new[:1] if len(record.sentences) in wanted and (denies or found.verdict == "supported") else []


def _headings_of(draft: Draft) -> Draft:
    lines = (f"## {outline.one_line(heading).strip('# ') or '…'}" for heading in draft.headings)
    cited = {id_: draft.evidence[id_] for id_ in CITE.findall(draft.text) if id_ in draft.evidence}
    return Draft("\n\n".join(lines), cited or draft.evidence)


def _passages(case: Case, verdict: Verdict) -> dict[str, Passage]:
    found = case.finding
    ids = (*found.cites, *(found.nearby if failed(verdict) else found.nearby[: not found.cites]))
    return {id_: case.records[id_].passage for id_ in ids if verdict["ruling"] != "no_claim"}


def _as_written(case: Case) -> Case:
    """A citation that may not be moved fails if it names none of the places that back its sentence."""
    found, records = case.finding, case.records
    cited = {records[id_].passage.place for id_ in found.sentence.cites if id_ in records}
    backers = [records[id_].passage for id_ in found.cites]
    if cited and backers and cited.isdisjoint(passage.place for passage in backers):
        reason = f"it cites the wrong passage; the nearest is in “{backers[0].heading or backers[0].title}”"
        case.finding = Finding(found.sentence, "unsupported", found.cites, reason, "unsupported", True)
    return case
