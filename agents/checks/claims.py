"""The code layer of checking: what can be passed or failed with no model, and what is left in doubt."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from agents.checks.addresses import without_addresses
from agents.checks.cues import cue, plain
from agents.checks.overlap import Likeness
from agents.checks.particulars import Context, Particular, address_particulars, particulars
from agents.checks.record import Record, record_of
from agents.checks.stance import Stance, stance_of
from agents.checks.wording import atoms, wording
from agents.ports import Passage
from agents.text.language import describe, detect_language
from agents.text.prose import Sentence, sentences, strip_cites
from agents.text.words import WIDE

Guess = Literal["supported", "unsupported", "no_claim"]

_ENOUGH_COVERED = 0.5
_COPIED_RUN = 8
_LONGEST_SCENARIO = 3
_FRAMED = re.compile(r"([^\"“]*)[\"“](.+)[\"”]([^\"”]*)")


@dataclass(frozen=True)
class Finding:
    sentence: Sentence
    verdict: Literal["supported", "doubt", "unsupported", "no_claim"]
    cites: tuple[str, ...]
    """What it should cite. Empty for no_claim, and for a sentence that only the brief backs."""
    reason: str
    """For unsupported and doubt, the exact complaint."""
    fallback: Guess
    """The best guess when nobody will judge a doubt. Otherwise it equals the verdict."""


def examine(
    markdown: str, evidence: Mapping[str, Passage], *, brief: str = "", language: str = "en"
) -> list[Finding]:
    """Hold each of `prose.sentences(markdown)` against the passages and the brief."""
    language = _language_of(markdown, language)
    examiner = _Examiner(evidence, brief, language)
    return [examiner.examine(*each) for each in _stances(markdown, language)]


def examine_unsourced(markdown: str, *, brief: str = "", language: str = "en") -> list[Finding]:
    """With no passages, allow anything but a statistic, quotation or URL that the brief lacks."""
    language = _language_of(markdown, language)
    record = record_of(Passage(brief, "brief", "", language=language))
    findings = []
    for sentence, stance, _ in _stances(markdown, language):
        # An aside is held to statistics and attributed quotations only, which is the rule here too.
        context = Context(language, "hypothetical" if stance == "hypothetical" else "aside", [record])
        invented = [p for p in _particulars(sentence, context) if p.binds and not p.is_in(record)]
        reason = _complaint(invented, "not in the brief, and this section has no sources")
        if not reason and cue("finding", language).search(sentence.text) and not _says(record, sentence.text):
            reason = "it reports a study, and this section has no sources"
        findings.append(_settled(sentence, "unsupported" if reason else "no_claim", reason=reason))
    return findings


def copied_share(markdown: str, passages: Iterable[Passage]) -> float:
    """The share of a text's words that lie in runs of eight or more copied from a passage."""
    originals = {run for passage in passages for _, run in _runs(atoms(plain(passage.text)))}
    words = atoms(plain(strip_cites(markdown)))
    copied = {start + i for start, run in _runs(words) if run in originals for i in range(len(run))}
    return len(copied) / len(words) if words else 0.0


class _Examiner:
    def __init__(self, evidence: Mapping[str, Passage], brief: str, language: str) -> None:
        self.language = language
        self.passages = {id_: record_of(passage) for id_, passage in evidence.items()}
        self.brief = [record_of(Passage(brief, "brief", "", language=language))] if brief.strip() else []
        self.records = [*self.passages.values(), *self.brief]
        self.heading: tuple[str, ...] = ()
        """The subheading that the sentence in hand stands under."""

    def examine(self, sentence: Sentence, stance: Stance, is_real: bool) -> Finding:
        cited = [id_ for id_ in sentence.cites if id_ in self.passages]
        relevant = [self.passages[id_] for id_ in cited] or self.passages.values()
        translated = any(record.language != self.language for record in relevant)
        is_claim = sentence.kind not in ("heading", "code")
        if sentence.is_subheading:
            self.heading = atoms(plain(sentence.text))
        if is_claim and (match := self._match(sentence, cited)):
            return self._in_its_place(match)
        # Advice that cites a passage says that its figures come from there.
        strictness = "factual" if cited and is_real else stance
        own = _particulars(sentence, Context(self.language, strictness, self.records, translated, is_real))
        absent = [p for p in own if not any(map(p.is_in, self.records))]
        if invented := [p for p in absent if p.binds]:
            return _settled(sentence, "unsupported", cited, _complaint(invented))
        if not is_claim:
            return _settled(sentence, "no_claim")
        if stance in ("factual", "unclear") and (original := self._contradicted(sentence)):
            return _settled(
                sentence, "unsupported", cited, f'a negation is flipped: the passage says "{original}"'
            )
        return self._weigh(sentence, stance, cited, own, absent, translated=translated)

    def _match(self, sentence: Sentence, cited: list[str]) -> Finding | None:
        """A finding for a sentence that says what a passage or the brief says, in its words."""
        text = plain(sentence.text)
        if not all(any(map(p.is_in, self.records)) for p in address_particulars(text)):
            return None
        if matching := [id_ for id_ in cited if _says(self.passages[id_], text)]:
            return _settled(sentence, "supported", matching)
        if moved := next((id_ for id_, record in self.passages.items() if _says(record, text)), None):
            return _settled(sentence, "supported", [moved])
        return _settled(sentence, "supported") if any(_says(record, text) for record in self.brief) else None

    def _in_its_place(self, match: Finding) -> Finding:
        """The same words say something else under another plan's name, or taken from a list of myths."""
        own = {self.passages[id_].heading for id_ in match.cites}
        others = {record.heading for record in self.passages.values()} - own
        is_moved = self.heading and all(own) and self.heading in others and self.heading not in own
        is_myth = all(cue("myth", self.language).search(" ".join(heading)) for heading in own)
        if not own or not (is_moved or is_myth):
            return match
        return replace(match, verdict="doubt", reason="its passage stands under another heading")

    def _contradicted(self, sentence: Sentence) -> str:
        text = plain(sentence.text)
        matches = [match for record in self.records for match in record.original.polarities(text)]
        return matches[0][1] if matches and not any(agrees for agrees, _ in matches) else ""

    def _weigh(
        self,
        sentence: Sentence,
        stance: Stance,
        cited: list[str],
        own: list[Particular],
        absent: list[Particular],
        *,
        translated: bool,
    ) -> Finding:
        """Decide a sentence that code can neither match nor refute."""
        is_sourced_advice = cited and not sentence.text.endswith(("?", "？"))
        if not is_sourced_advice and stance in ("hypothetical", "aside") and not absent:
            return _settled(sentence, "no_claim")
        likeness = Likeness(_visible(sentence), self.language)
        cites = self._with_particulars(likeness.backers(cited, self.passages), own, likeness)
        backing = [*(self.passages[id_] for id_ in cites), *self.brief]
        distortion = likeness.distortion(backing)
        reason = distortion or _complaint(absent)
        is_plausible = not distortion and all(particular.is_name for particular in absent)
        if is_plausible and likeness.share(backing) > _ENOUGH_COVERED:
            reason = reason or "it rewords its source, so code cannot confirm it"
            return Finding(sentence, "doubt", cites, reason, "supported")
        if translated and cites:
            reason = reason or "it is in another language than its passage, so code cannot confirm it"
        reason = reason or ("much of it is not in its passage" if cites else "no passage says this")
        names_a_stranger = stance == "unclear" and any(particular.is_name for particular in absent)
        is_harmless = stance != "factual" and not (distortion or names_a_stranger or self._asserts(sentence))
        return Finding(sentence, "doubt", cites, reason, "no_claim" if is_harmless else "unsupported")

    def _with_particulars(
        self, cites: list[str], own: list[Particular], likeness: Likeness
    ) -> tuple[str, ...]:
        """Add the passages that hold a particular which the cited ones and the brief lack."""
        for particular in own:
            if not any(map(particular.is_in, [*(self.passages[id_] for id_ in cites), *self.brief])):
                holders = [id_ for id_, record in self.passages.items() if particular.is_in(record)]
                if holders and particular.binds:
                    cites.append(max(holders, key=lambda id_: likeness.share([self.passages[id_]])))
        return tuple(cites)

    def _asserts(self, sentence: Sentence) -> bool:
        return any(cue(name, self.language).search(sentence.text) for name in ("asserts", "research"))


def _language_of(markdown: str, language: str) -> str:
    """A model may not write in the language asked for."""
    return detect_language(strip_cites(markdown), describe(language).code)


def _stances(markdown: str, language: str) -> Iterator[tuple[Sentence, Stance, bool]]:
    """Each sentence, what it sets out to do, and whether it speaks of the real world."""
    imagined_block, imagined_until = -1, -1
    for i, sentence in enumerate(sentences(markdown)):
        in_scenario = sentence.block == imagined_block and i <= imagined_until
        stance = stance_of(sentence, _visible(sentence), language, after_hypothetical=in_scenario)
        if stance == "hypothetical":
            imagined_block, imagined_until = sentence.block, i + _LONGEST_SCENARIO
        elif sentence.cites:
            imagined_until = i
        is_real = sentence.kind != "heading" and stance != "hypothetical" and not in_scenario
        yield sentence, "aside" if sentence.kind == "heading" else stance, is_real


def _visible(sentence: Sentence) -> str:
    return without_addresses(plain(sentence.text))


def _particulars(sentence: Sentence, context: Context) -> list[Particular]:
    if sentence.kind == "code":
        return address_particulars(sentence.text, code=True)
    return address_particulars(plain(sentence.text)) + particulars(_visible(sentence), context)


def _says(record: Record, text: str) -> bool:
    original = record.original
    if original.is_copied_by(text) or (not text.endswith("?") and original.is_restated_by(text)):
        return True
    framed = _FRAMED.fullmatch(text)
    if not framed or not original.is_copied_by(framed[2]):
        return False
    title = wording(record.labels, record.language)
    frame = wording(f"{framed[1]} {framed[3]}", record.language)
    return all(word in title or cue("frame", record.language).fullmatch(word) for word in frame)


def _settled(sentence: Sentence, verdict: Guess, cites: Sequence[str] = (), reason: str = "") -> Finding:
    return Finding(sentence, verdict, tuple(cites), reason, verdict)


def _complaint(absent: list[Particular], where: str = "in none of the passages") -> str:
    labels = list(dict.fromkeys(particular.label for particular in absent))
    if len(labels) < 2:
        return f"{labels[0]} is {where}" if labels else ""
    return f"{', '.join(labels[:-1])} and {labels[-1]} are {where}"


def _runs(words: Sequence[str]) -> Iterator[tuple[int, tuple[str, ...]]]:
    for start in range(len(words)):
        # Eight Chinese characters are only four or five words.
        length = _COPIED_RUN * 2 if re.match(f"[{WIDE}]", words[start]) else _COPIED_RUN
        if start + length <= len(words):
            yield start, tuple(words[start : start + length])
