"""Standing rules from a client's corrections. The model proposes them, and code verifies each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from agents import prompts
from agents.brief import Term, no_voice
from agents.checks.addresses import addresses
from agents.checks.numerals import numbers
from agents.checks.voice import broken_rule, phrase_in, with_rules
from agents.corrections import ALIKE, Correction
from agents.excerpts import first_words
from agents.ports import Model
from agents.prompts.schemas import Shape, parsed, schema_of
from agents.text.language import detect_language
from agents.text.likeness import likeness, share_in
from agents.text.sentences import split_sentences
from agents.text.words import count_words, one_line

RuleKind = Literal["term", "ban", "habit", "fact", "required"]
LEAST_PIECES = 2
PHRASE_WORDS, RULE_WORDS, WORDS_SHOWN = 8, 50, 160
QUOTED, IN_THEIR_WORDS = 0.8, 0.7


class Showing(Shape):
    id: str
    quote: str


class ProposedRule(Shape):
    kind: RuleKind
    avoid: str = ""
    wanted: str = ""
    shown_by: list[Showing]


class Habits(Shape):
    rules: list[ProposedRule]


@dataclass(frozen=True)
class LearnedRule:
    kind: RuleKind
    text: str
    """The rule in a line."""
    avoid: str
    wanted: str
    corrections: tuple[Correction, ...]
    status: Literal["proposed", "accepted", "refused"] = "proposed"


def propose_rules(
    model: Model, corrections: Sequence[Correction], known: Sequence[str]
) -> tuple[list[LearnedRule], int]:
    """Also returns how many corrections the request had room for. Those that recur go first."""

    def recurs(one: Correction) -> bool:
        return any(one.thread != other.thread and one.repeats(other) for other in corrections)

    # The pieces take turns, so that a much corrected one leaves room for the others.
    turns = {each: n for _, own in groupby(corrections, lambda c: c.thread) for n, each in enumerate(own)}
    ranked = sorted(corrections, key=lambda each: (not recurs(each), turns[each]))
    by_id = {f"C{number}": each for number, each in enumerate(ranked, 1)}
    shown = {id_: f"Piece {c.thread}: {first_words(str(c), WORDS_SHOWN)}" for id_, c in by_id.items()}
    request = prompts.request(
        "habits", "strong", None, reply_tokens=900, schema=schema_of(Habits), known=known
    )
    reply, sent = model.ask(
        replace(request, evidence=shown), lambda reply: (parsed(Habits, reply), reply.sent)
    )
    rules = _added_again_and_again(corrections)
    added = {each for rule in rules for each in rule.corrections}
    for proposed in reply.rules:
        quotes = ((by_id.get(f"C{each.id.strip('[Cc] ')}"), each.quote) for each in proposed.shown_by)
        cited = dict.fromkeys(c for c, quote in quotes if c and _has(c, quote))
        rule = _verified(proposed, [*cited], corrections)
        # As a fact or a habit, the Writer could leave the same line out.
        if rule and (rule.avoid or not added.issuperset(rule.corrections)):
            rules.append(rule)
    return rules, len(sent)


def _added_again_and_again(corrections: Sequence[Correction]) -> list[LearnedRule]:
    """Sentences that were added word for word, and not put right. A heading has no mark at its end."""
    added: dict[str, list[Correction]] = {}
    for each in corrections:
        for line in split_sentences(each.after):
            is_new = all(likeness(line, old) < ALIKE for old in split_sentences(each.before))
            if is_new and (addresses(line) or not line[-1].isalnum()):
                added.setdefault(line, []).append(each)
    return [
        LearnedRule("required", line, "", line, tuple(shown))
        for line, shown in added.items()
        if len({each.thread for each in shown}) >= LEAST_PIECES
    ]


def _has(correction: Correction, quote: str) -> bool:
    text = str(correction)
    return bool(quote.strip()) and (quote.strip() in text or share_in(quote, text) >= QUOTED)


def _verified(
    proposed: ProposedRule, cited: Sequence[Correction], every: Sequence[Correction]
) -> LearnedRule | None:
    kind, avoid, wanted = (
        proposed.kind,
        *(one_line(t).strip('"“”`') for t in (proposed.avoid, proposed.wanted)),
    )
    if kind in ("term", "ban"):
        wanted = wanted if kind == "term" else ""
        text = f"Say “{wanted}”, not “{avoid}”" if kind == "term" else f"Never write “{avoid}”"
        is_sound = (
            bool(avoid and (wanted or kind == "ban")) and count_words(f"{avoid} {wanted}") <= PHRASE_WORDS
        )
        shown = [each for each in cited if is_sound and _takes_out(each, avoid, wanted)]
        # A word that they leave in their own sentences as often as they take it out is not banned.
        if sum(_uses(c.after, avoid, wanted) for c in every) >= sum(
            _takes_out(c, avoid, wanted) for c in every
        ):
            return None
    else:
        text, avoid = (wanted := one_line(proposed.wanted)), ""
        theirs = {each: f"{each.after} {each.said}" for each in cited}
        shown = [each for each in cited if kind == "habit" or _figures(text) <= _figures(theirs[each])]
        if kind == "required":
            shown = [each for each in shown if text in theirs[each]]
        said = " ".join(theirs[each] for each in shown)
        if kind == "fact":
            shown = [each for each in shown if share_in(text, theirs[each]) >= IN_THEIR_WORDS / 2]
        is_theirs = kind == "habit" or share_in(text, said) >= IN_THEIR_WORDS
        if not (
            is_theirs and 0 < count_words(text) <= RULE_WORDS and {*addresses(text)} <= {*addresses(said)}
        ):
            return None
    is_repeated = len({each.thread for each in shown}) >= LEAST_PIECES
    return LearnedRule(kind, text, avoid, wanted, tuple(shown)) if is_repeated else None


def _takes_out(correction: Correction, avoid: str, wanted: str) -> bool:
    """A cut shows nothing about any one of its words, unless they are most of it."""
    before, after, said = correction.before, correction.after, correction.said
    if wanted and not phrase_in(after or said, [wanted]):
        return False
    if said:
        return _uses(f"{said} {before}", avoid, wanted)
    is_about_it = bool(after) or 2 * len(avoid) > len(before)
    return is_about_it and _uses(before, avoid, wanted) and not _uses(after, avoid, wanted)


def _uses(text: str, avoid: str, wanted: str) -> bool:
    """As the Editor would see it, once the rule is enforced."""
    terms = [Term(say=wanted, instead_of=avoid)] if wanted else []
    return bool(avoid and broken_rule(text, with_rules(no_voice(), [avoid], terms)))


def _figures(text: str) -> set[float]:
    return {number.value for number in numbers(text, detect_language(text))}
