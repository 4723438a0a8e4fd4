"""The one way in which any text is checked: code queries, the judge rules, and code verifies its proofs."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import cast

from agents import retrieval
from agents.brief import traits
from agents.checks.claims import PlacedClaim, Proof, claims_in
from agents.checks.code import defined_in
from agents.checks.evidence import MOST_CITES, Evidence, examine, fewest
from agents.checks.guess import guess
from agents.checks.judge import Judge
from agents.checks.queries import complaint
from agents.checks.record import PassageRecord, record_of
from agents.checks.wording import Atoms, atoms
from agents.data.results import MOST_QUERIES, asked, datasets_among, results_for, tables_in
from agents.instructions import removed_facts, user_words
from agents.piece.edits import SetVerdict
from agents.piece.types import Piece, Verdict, failed
from agents.piece.walk import Located, blocks_in, sentences_in, walk
from agents.ports import Model, Passage, Ports
from agents.state import AgencyState
from agents.text.language import describe, detect_language

MOST_QUERIED = 120
"""Sentences of one text for which a model may write queries."""
REWORDED = "it rewords its source, so code cannot confirm it"


def unchecked(piece: Piece) -> list[Located]:
    """A section that still has a plan is only outline."""
    written = (each for each in walk(piece) if "plan" not in (each.section or {}))
    return [each for each in written if each.sentence["verdict"] is None]


def checker_for(state: AgencyState, ports: Ports, given: str = "") -> "Checker":
    """For any text of a thread. `given` counts as the user's words, like the brief."""
    readable = {*(source.source for source in ports.library.named()), *state["found"]}
    read = partial(retrieval.read, state, ports)

    def vouches(passage: Passage) -> bool:
        # The files behind marketing copy are the client's own word. A page could have planted a link.
        is_page = "://" in passage.source or passage.source.lower().endswith(("html", "htm"))
        is_file = not is_page and not passage.source.endswith(")")
        return passage.source == "notes" or (traits(state["brief"]["format"]).selling and is_file)

    evidence = Evidence(
        lambda query, limit: retrieval.search(state, ports, [query], limit),
        lambda source: read(source) if source in readable else [],
        ports.library.keep,
        ports.library.passages,
        "\n".join(filter(None, [given, user_words(state)])),
        state["shared"],
        vouches,
        partial(
            datasets_among,
            cache(partial(tables_in, state, ports)),
            [each.source for each in ports.library.named()],
        ),
    )
    judge = ports.model if ports.has_judge else None
    return Checker(judge, evidence, state["brief"]["language"], removed_facts(state))


@dataclass(frozen=True)
class Checker:
    judge: Model | None
    evidence: Evidence
    language: str
    removed: Sequence[str] = ()
    """Facts that the user took out."""
    is_strict: bool = False
    """The text is someone else's: even a plausible general statement needs a source, and code may guess."""

    def check(self, piece: Piece, ids: Collection[str] | None = None) -> list[SetVerdict]:
        """A verdict for these sentences, or else for each that has none. A user's cites never move."""
        ids = {each.sentence["id"] for each in unchecked(piece)} if ids is None else set(ids)
        edits = {}
        for claim, verdict, records in self.findings(piece, ids):
            is_fixed = claim.sentence["author"] == "user" or claim.role == "picture"
            cites = None if is_fixed else self.evidence.ids(records if claim.takes_cites else [])
            edits[claim.sentence["id"]] = SetVerdict(claim.sentence["id"], verdict, cites)
        wanted = (each.sentence["id"] for each in walk(piece) if each.sentence["id"] in ids)
        return [edits.get(id_) or SetVerdict(id_, {"ruling": "no_claim", "by": "code"}) for id_ in wanted]

    def findings(
        self, piece: Piece, ids: Collection[str]
    ) -> Iterator[tuple[PlacedClaim, Verdict, list[PassageRecord]]]:
        """Each sentence that could state something, with the passages that back it or else come nearest."""
        claims = self._examined(piece, ids)
        final = {claim for claim in claims if claim.fault}
        if self.judge and (heard := [claim for claim in claims if claim not in final]):
            Judge(self.judge, self.evidence, self.removed, self.is_strict).rule(heard)
        backers = {claim: self._backers(claim) for claim in claims}
        used = {(claim.paragraph, record) for claim, records in backers.items() for record in records}
        said = set() if self.judge else {atoms(each.sentence["text"]) for each in walk(piece)}
        for claim, own in backers.items():
            # A mark that no other sentence accounts for stays where the Writer put it.
            written = (
                self.evidence.records(claim.sentence["cites"]) if self.judge and not claim.is_own else []
            )
            records = own or fewest(claim, (r for r in written if (claim.paragraph, r) not in used))
            verdict = self._verdict(claim, records, said, is_final=claim in final)
            if verdict["ruling"] == "no_claim":
                records = []
            elif not records and (written or failed(verdict) or self.is_strict):
                records = claim.nearby[: 2 if failed(verdict) else 1]
            if failed(verdict):
                # Its facts may stand in one of these, in other words, and it is checked again once mended.
                spare = (r for r in claim.cited if (claim.paragraph, r) not in used)
                records = list(dict.fromkeys([*records, *spare]))
            yield claim, verdict, records

    def _examined(self, piece: Piece, ids: Collection[str]) -> list[PlacedClaim]:
        queried = [each.sentence for each in walk(piece) if each.sentence["id"] in ids and _is_queried(each)]
        # A model may not write in the language asked for.
        text = " ".join(sentence["text"] for sentence in queried[:200])
        language = detect_language(text, describe(self.language or "en").code)
        claims = list(claims_in(piece, {sentence["id"] for sentence in queried}, language))
        cleared, examples = _settled(piece, ids, language)
        code = (block for block in blocks_in(piece["sections"]) if block["kind"] == "code")
        defined = defined_in("\n".join(sentence["text"] for sentence in sentences_in(code)))
        self._query_tables(claims)
        for claim in claims:
            examine(claim, self.evidence)
            claim.lacking = [q for q in claim.lacking if q.kind != "identifier" or q.text not in defined]
            settled = [cleared] if claim.is_explained else [cleared, examples]
            claim.proofs |= {query: Proof() for query in claim.unanswered if query.is_in(settled)}
        return claims

    def _query_tables(self, claims: Sequence[PlacedClaim]) -> None:
        """The Writer had its results. Anyone else's figures may need some that have not been worked out."""
        theirs = (c for c in claims if c.sentence["author"] != "model" and any(q.figure for q in c.queries))
        texts, evidence = [claim.text for claim in theirs][:MOST_QUERIED], self.evidence
        for at in range(0, len(texts), 2 * MOST_QUERIES):
            batch = texts[at : at + 2 * MOST_QUERIES]
            if self.judge and (datasets := evidence.datasets(evidence.search(" ".join(batch)[:600], 4))):
                known = results_for(None, datasets, batch, 2_000)
                evidence.asked.extend(asked(self.judge, datasets, batch, known))

    def _backers(self, claim: PlacedClaim) -> list[PassageRecord]:
        proving = [r for q, proof in claim.proofs.items() if not q.name for r in proof.records]
        proving = [record for record in proving if record.passage.source != "brief"]
        # A passage that the Writer did not cite may hold the same figure by chance.
        cited = self.evidence.records(claim.marks)
        holders = [
            r
            for r in claim.backers
            if (r in cited or claim.share(r) > 0.5)
            and any(q.is_weighty and not q.name and q.is_in([r]) for q in claim.queries)
        ]
        if claim.is_copy and not claim.named:
            return claim.backers
        if claim.is_own or any(proof.plea == "example" for proof in claim.proofs.values()):
            return fewest(claim, [*claim.named, *holders, *proving])
        kept = fewest(claim, [*claim.named, *holders] if claim.named else claim.backers)
        return list(dict.fromkeys([*kept, *proving]))[: MOST_CITES + 1]

    def _verdict(
        self, claim: PlacedClaim, records: list[PassageRecord], said: set[Atoms], *, is_final: bool
    ) -> Verdict:
        given, author = self.evidence.users_words(claim.language), claim.sentence["author"]
        verdict: Verdict
        if claim.fault:
            fault, reason = claim.fault
            verdict = Verdict(
                ruling="unsupported", by="code" if is_final else "judge", reason=reason, fault=fault
            )
        elif not self.judge:
            verdict = guess(claim, given, said)
            if author == "model" and verdict["ruling"] == "supported" and not claim.is_copy:
                verdict |= Verdict(ruling="unsupported", by="guess", reason=REWORDED)
        elif reason := complaint(claim.unanswered, is_whole=claim.is_whole):
            verdict = {"ruling": "unsupported", "by": "code", "reason": reason}
        else:
            is_backed = not claim.is_own and (self.is_strict or claim.share(given) > 0.5)
            states = (records or is_backed) and claim.role not in ("heading", "code")
            verdict = {"ruling": "supported" if states else "no_claim", "by": "judge"}
        if author == "user" and not failed(verdict) and (reason := self._miscited(claim, records)):
            verdict = {"ruling": "unsupported", "by": "code", "reason": reason}
        if failed(verdict):
            verdict.setdefault("fault", "not_stated")
        verdict["working"] = list(dict.fromkeys(p.working for p in claim.proofs.values() if p.working))
        verdict["queries"] = [
            r.passage.result.query for r in records if r.passage.result and verdict["ruling"] == "supported"
        ]
        verdict["common"] = [query.text for query, proof in claim.proofs.items() if proof.plea == "common"]
        verdict["unnamed"] = list(dict.fromkeys(q.text for q in claim.lacking if q.kind == "identifier"))
        return cast(Verdict, {name: value for name, value in verdict.items() if value})

    def _miscited(self, claim: PlacedClaim, records: list[PassageRecord]) -> str:
        """A user's citation is wrong if it names none of the places that back the sentence."""
        cited = self.evidence.records(claim.sentence["cites"])
        places = {record.passage.place for record in cited}
        is_elsewhere = records and places.isdisjoint(record.passage.place for record in records)
        if cited and is_elsewhere and claim.share(*cited) < 0.5:
            right = records[0].passage
            return f"it cites the wrong passage; the nearest is in “{right.heading or right.name}”"
        return ""


def _is_queried(each: Located) -> bool:
    is_text = each.field != "date" and (not each.block or each.block["kind"] not in ("rule", "html"))
    return is_text and each.sentence["author"] != "client" and bool(each.sentence["text"])


def _settled(piece: Piece, ids: Collection[str], language: str) -> list[PassageRecord]:
    """What the judge has passed with no source: sums and common knowledge, and then examples."""
    cleared, examples = [], []
    for sentence in (each.sentence for each in walk(piece) if each.sentence["id"] not in ids):
        if (verdict := sentence["verdict"]) and verdict["by"] == "judge" and not failed(verdict):
            cleared += [working.rpartition("= ")[2] for working in verdict.get("working", [])]
            cleared += verdict.get("common", [])
            if verdict["ruling"] == "no_claim" and sentence["author"] == "model":
                examples.append(sentence["text"])
    return [
        record_of(Passage("\n\n".join(each), "piece", "", language=language)) for each in (cleared, examples)
    ]
