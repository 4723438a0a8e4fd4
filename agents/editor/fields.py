"""What goes with a finished text: its search title and description, subject and preview, or dates."""

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from pydantic import create_model

from agents import prompts
from agents.brief import traits
from agents.checks.addresses import addresses, link_labels
from agents.checks.cues import plain
from agents.checks.numerals import figures
from agents.checks.verdict import failed
from agents.checks.voice import STOCK, broken_rule, phrase_in
from agents.draft import outline
from agents.draft.verdicts import text_key, verdict_of
from agents.editor.ending import with_call_to_action
from agents.editor.factcheck import DIGEST, Draft, verify
from agents.ports import Desk, NoGoodReply, Passage, TooLarge
from agents.prompts.cleaning import not_for_readers
from agents.prompts.schemas import Shape, parsed, schema_of
from agents.state import AgencyState, Section, Update, after, reported, warned
from agents.text.prose import Sentence, sentences, stands_alone, strip_cites
from agents.text.sentences import split_sentences
from agents.text.words import count_words, stop_words, terms


class Spec(NamedTuple):
    characters: int
    is_a_title: bool


SPECS = {
    "search_title": Spec(60, True),
    "description": Spec(160, False),
    "subject": Spec(60, True),
    "preview": Spec(110, False),
}
EXCERPT_WORDS = 180
LEAST_SHARED = 0.25
NAME = re.compile(r"\b[A-Z][a-z]*[A-Z]\w*")
"""An acronym, or a name with a capital inside it. A title may capitalise any other word."""


def fields_are_due(state: AgencyState) -> bool:
    return bool(_wanted(state)) or _dated(state, with_call_to_action(state)) != state["sections"]


def write_fields(state: AgencyState, desk: Desk) -> Update:
    ended = with_call_to_action(state)
    sections = _dated(state, ended)
    done = ["added the call to action"] * (ended != state["sections"]) + ["dated the posts"] * (
        sections != ended
    )
    state = after(state, {"sections": sections})
    names, start = _wanted(state), state["brief"]["start"]
    fields, warnings = {"date": start} if "date" in names else {}, []
    if texts := [name for name in names if name in SPECS]:
        try:
            fields |= _written(state, desk, texts) if desk.has_judge else {}
        except (NoGoodReply, TooLarge):
            warnings.append(f"The model wrote no usable {_listed(texts)}, so the piece's own words stand in.")
        fields |= {name: _from_the_text(state, name) for name in texts if name not in fields}
    summary = ", ".join([*done, *([f"wrote the {_listed(names)}"] if names else [])]).capitalize()
    return reported(
        summary,
        {"sections": sections, "fields": state["fields"] | fields, "warnings": warned(state, *warnings)},
    )


def piece_as_evidence(
    state: AgencyState,
    line: str,
    *,
    untrue: Collection[str] = (),
    news: Sequence[str] = (),
    seen: Collection[Sentence] = (),
) -> dict[str, Passage]:
    """A title or a field sums up sentences that have been checked, so a judge needs only the nearest.

    It also gets those that were `seen` when the line was written.
    """
    language = state["brief"]["language"]
    units = [unit for unit in _checked(state) if unit.raw not in untrue]
    words = {unit: set(terms(unit.text, language)) for unit in units}
    own = left = set(terms(line, language))
    chosen: list[Sentence] = []
    while words and sum(count_words(unit.text) for unit in chosen) < EXCERPT_WORDS * 2 // 3:
        chosen.append(max(words, key=lambda unit: (len(words[unit] & left), len(words[unit] & own))))
        left = left - words.pop(chosen[-1]) or own
    text = " ".join([*news, *(unit.text for unit in units if unit in chosen or unit in seen)])
    return {DIGEST: Passage(text, "the piece", state["title"], language=language)}


def is_sound(state: AgencyState, desk: Desk, line: str) -> bool:
    """Whether a new title, heading or field passes the checks."""
    draft = Draft("", piece_as_evidence(state, line), headings=[line])
    return not (
        broken_rule(line, state["brief"]["voice"]) or failed(verify(state, desk, [draft])[0].headings[0])
    )


def _listed(names: list[str]) -> str:
    return " and ".join(names).replace("_", " ")


def _wanted(state: AgencyState) -> list[str]:
    """The declared fields that are missing, or that a revision has made untrue."""
    brief, fields = state["brief"], state["fields"]
    declared = [] if traits(brief["format"]).posts else brief["format"]["fields"]
    return [
        name
        for name in dict.fromkeys(declared)
        if (name not in fields and (name in SPECS or brief["start"]))
        or (
            name in SPECS
            and not _holds(state, fields[name])
            and text_key(fields[name]) not in outline.own_keys(state)
        )
    ]


def _holds(state: AgencyState, field: str) -> bool:
    """The piece has its figures and names, and is still about the same thing."""
    parts = (f"{section['heading']}\n{section['text']}" for section in state["sections"])
    piece, language = strip_cites("\n".join([state["title"], *parts])), state["brief"]["language"]
    own, said = set(terms(field, language)), set(terms(piece, language))
    names = {term for name in NAME.findall(field) for term in terms(name, language)}
    stated = {figure for figure, in_digits in _figures(field, language) if in_digits}
    return (
        names <= said
        and (not stated or stated <= {figure for figure, _ in _figures(piece, language)})
        and len(own & said) >= LEAST_SHARED * len(own)
    )


def _figures(text: str, language: str) -> Iterator[tuple[object, bool]]:
    """Each with whether it is in digits. "9 in the morning" does not keep "$9" true."""
    for figure in figures(plain(text), language):
        yield (figure.readings[:1] or figure.parts, figure.currency), figure.in_digits


def _dated(state: AgencyState, sections: list[Section]) -> list[Section]:
    """A post a day, or a whole thread on one day. Dates that are all there, and in order, stay."""
    brief = state["brief"]
    posts = [section for section in sections if section["role"] == "post"]
    dates = [post["fields"].get("date", "") for post in posts]
    if not brief["start"] or (all(dates) and dates == sorted(dates)):
        return sections
    first, step = date.fromisoformat(brief["start"]), timedelta(0 if traits(brief["format"]).chained else 1)
    dated: list[Section] = [
        {**post, "fields": post["fields"] | {"date": (first + step * turn).isoformat()}}
        for turn, post in enumerate(posts)
    ]
    return outline.replaced(sections, *dated)


def _written(state: AgencyState, desk: Desk, names: list[str]) -> dict[str, str]:
    """Those of the model's that fit and pass the checks."""
    shape = create_model("Fields", __base__=Shape, **dict.fromkeys(names, str))  # type: ignore[call-overload]
    excerpt = _excerpt(state)
    text = " ".join(unit.text for unit in excerpt)
    request = prompts.request(
        "fields",
        "fast",
        state,
        reply_tokens=80 * len(names),
        schema=schema_of(shape),
        names=names,
        excerpt=text,
    )
    reply = desk.model.ask(request, lambda reply: parsed(shape, reply))
    written = {name: _tidy(getattr(reply, name), SPECS[name]) for name in names}
    written = {name: field for name, field in written.items() if _is_fit(state, field, text)}
    if not written:
        return {}
    lines = list(written.values())
    evidence = piece_as_evidence(state, " ".join(lines), seen=excerpt)
    [checked] = verify(state, desk, [Draft("", evidence, headings=lines)])
    return {
        name: written[name]
        for name, verdict in zip(written, checked.headings, strict=True)
        if not failed(verdict)
    }


def _is_fit(state: AgencyState, field: str, excerpt: str) -> bool:
    faults = (
        addresses(field)
        or broken_rule(field, state["brief"]["voice"])
        or phrase_in(field, STOCK)
        or not_for_readers(field, excerpt)
    )
    return count_words(field) > 1 and not faults and _holds(state, field)


def _tidy(text: str, spec: Spec) -> str:
    """As many of its sentences as fit, in plain text."""
    kept = ""
    for sentence in split_sentences(_bare(text)):
        if len(longer := f"{kept} {sentence}".strip()) > spec.characters:
            break
        kept = longer
    return kept.removesuffix(".") if spec.is_a_title else kept


def _bare(text: str) -> str:
    line = outline.one_line(re.sub(r"\*\*|`|^#+ ", "", link_labels(strip_cites(text))))
    return quoted[1] if (quoted := re.fullmatch(r'["“]([^"“”]*)["”]', line)) else line


def _checked(state: AgencyState) -> list[Sentence]:
    return [
        unit
        for section in state["sections"]
        for unit in sentences(section["text"])
        if unit.kind in ("prose", "item") and (verdict := verdict_of(section, unit)) and not failed(verdict)
    ]


def _excerpt(state: AgencyState) -> list[Sentence]:
    """The start of the piece, and then each section's first cited sentence that can be read alone."""
    units, language = _checked(state), state["brief"]["language"]
    alone = [unit for unit in units if unit.kind == "prose" and stands_alone(unit.text, language)]
    firsts = [
        next((unit for unit in sentences(s["text"]) if unit.cites and unit in alone), None)
        for s in state["sections"]
    ]
    kept: list[Sentence] = []
    for unit in [*units[:4], *filter(None, firsts), *alone]:
        if unit not in kept and sum(count_words(each.text) for each in kept) < EXCERPT_WORDS:
            kept.append(unit)
    return sorted(kept, key=units.index)


def _from_the_text(state: AgencyState, name: str) -> str:
    """The title, or the checked sentence that is nearest to the topic."""
    brief, spec = state["brief"], SPECS[name]
    language = brief["language"]
    if spec.is_a_title:
        title = _bare(state["title"])
        choices = [title, *re.split(r": | [—–-] ", title)[:1]]
    else:
        topic = set(terms(f"{brief['topic']} {brief['keyword']} {state['title']}", language))
        whole = [
            _bare(u.text) for u in _checked(state) if not addresses(u.raw) and stands_alone(u.text, language)
        ]
        choices = sorted(
            whole, key=lambda text: (count_words(text) < 6, -len(topic.intersection(terms(text, language))))
        )
    if name == "preview":
        # The nearest says what the subject does.
        choices = [*(text for text in choices[1:] if count_words(text) >= 6), *choices]
    fitting = [text for text in choices if len(text) <= spec.characters]
    fields = [*fitting, *(_shortened(text, spec, language) for text in choices[:1])]
    return next((field for field in fields if _holds(state, field)), "")


def _shortened(text: str, spec: Spec, language: str) -> str:
    words = text[: spec.characters].split()
    words = words[:-1] or [text[: spec.characters - 1]]
    while len(words) > 1 and words[-1].lower() in stop_words(language):
        words.pop()
    return " ".join(words).rstrip(",;:") + "…"
