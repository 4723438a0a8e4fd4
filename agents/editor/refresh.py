"""The Editor brings a piece up to date with its sources. Every line that is still true stays as it is."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from agents import prompts
from agents.asks import Rewording, Superseded
from agents.checks.length import characters
from agents.checks.verdict import Verdict, failed
from agents.checks.voice import broken_rule
from agents.draft import outline, status
from agents.draft.outdated import Line, Outdated, Suspect, place_of
from agents.draft.superseded import current_ids, figures_in
from agents.draft.verdicts import key, verdict_of
from agents.editor.factcheck import Draft, verify
from agents.editor.fields import piece_as_evidence
from agents.ports import Ports, NoGoodReply, TooLarge
from agents.prompts.schemas import parsed, schema_of
from agents.state import AgencyState, Complaint, Section, Update, after, reported
from agents.text.cites import cited_ids
from agents.text.prose import rewrite, sentences, strip_cites, with_cites
from agents.text.words import estimate_tokens
from agents.writer.repair import Repairs, in_place_of

LINES_A_CALL = 12
Mended = tuple[str, dict[str, Verdict]]
"""A line's new text, and the verdicts on it."""


def refresh_facts(state: AgencyState, ports: Ports) -> Update:
    assert state["ask"]
    superseded = state["ask"]["superseded"]
    held = [id_ for s in state["sections"] for id_ in (*cited_ids(s["text"]), *s["evidence"])]
    outdated = Outdated(state, superseded, ports.library.passages(held))
    found = outdated.suspects()
    renewed = _as_it_would_be_asked_today(state, outdated, found)
    state = after(state, renewed)
    ours = [suspect for suspect in found if not suspect.line.own]
    fixes: dict[Line, str] = {}
    for start in range(0, len(ours) if ports.has_writer(state) else 0, LINES_A_CALL):
        fixes |= _ask_fixes(state, ports, ours[start : start + LINES_A_CALL])
    versions = {s.line: _versions(state, outdated, s, fixes.get(s.line)) for s in ours}
    mended = _first_to_pass(state, ports, versions, found)
    caveats, held_back = [], set()
    for suspect in found:
        line, news = suspect.line, suspect.causes[0].rewording
        if line.own and suspect.is_stale and (suspect.old or not news["now"]):
            held_back.add(line)
            caveats.append(f"Your own “{line.text}” is kept, but {_news(news)}")
        elif suspect.is_stale and not line.own and line not in mended:
            bare = suspect.with_new_figures(or_none=True) if line.kind in ("title", "heading") else ""
            mended[line] = (outline.one_line(bare), {})
            done = "Kept" if bare == line.raw else "Changed" if bare or line.kind == "field" else "Cut"
            caveats.append(f"{done} “{line.text}”: {_news(news)}")
        elif line not in mended:
            elsewhere = [old for old in outdated.old_figures(replace(line, cites=())) if old.figure.unit]
            caveats += [
                f"“{line.text}” still has {old.figure.text}, as the passage that it cites does."
                for old in elsewhere[:1]
            ]
    if outdated.brought_up_to_date(state["front_matter"]) != state["front_matter"]:
        caveats.append("Your own front matter is kept, but it holds something that has changed.")
    doubted = {s.line for s in found if s.is_stale and s.line.own} - held_back
    sections = [_section(section, mended, held_back, doubted, superseded) for section in state["sections"]]
    for old_section, section in zip(state["sections"], list(sections), strict=True):
        if old_section["text"] and not section["text"].strip() and not outline.under(sections, section):
            sections = outline.removed(sections, section) or sections
    fields = state["fields"] | {
        line.section: text for line, (text, _) in mended.items() if line.kind == "field"
    }
    changed = sum(strip_cites(text) != strip_cites(line.raw) for line, (text, _) in mended.items())
    update: Update = {
        **renewed,
        "ask": None,
        "title": next(
            (text for line, (text, _) in mended.items() if line.kind == "title" and text), state["title"]
        ),
        "fields": {name: text for name, text in fields.items() if text},
        "sections": sections,
        "caveats": [*state["caveats"], *caveats, *_over_their_limits(state, sections)],
    }
    return reported(f"Brought {outline.counted(changed, 'line')} up to date", update)


def _as_it_would_be_asked_today(state: AgencyState, outdated: Outdated, found: Sequence[Suspect]) -> Update:
    """The user's words outrank a passage, so "opens in March" in the topic would fail every "April"."""
    brief, renewed = state["brief"], outdated.brought_up_to_date

    def prices(text: str) -> set[tuple[object, str]]:
        figures = figures_in(text, brief["language"])
        return {(each.value, each.unit) for each in figures if each.unit and not outdated.still_holds(each)}

    old = {price for each in found if each.is_stale and not each.line.own for price in prices(each.line.raw)}

    def still_true(said: Sequence[str]) -> list[str]:
        return [text for line in said if not prices(line) & old and (text := renewed(line)).strip()]

    topic = renewed(brief["topic"]).strip() or brief["topic"]
    return {
        "brief": {
            **brief,
            "topic": topic,
            "notes": renewed(brief["notes"]),
            "keyword": renewed(brief["keyword"]),
        },
        "instructions": still_true(state["instructions"]),
        "direction": still_true(state["direction"]),
        "angle": renewed(state["angle"]),
        "sections": [{**section, "aim": renewed(section["aim"])} for section in state["sections"]],
    }


def _news(rewording: Rewording) -> str:
    return (
        f"the source now says “{rewording['now']}”" if rewording["now"] else "its source no longer says that."
    )


def _ask_fixes(state: AgencyState, ports: Ports, batch: Sequence[Suspect]) -> dict[Line, str]:
    causes = [cause for suspect in batch for cause in suspect.causes[:3]]
    headings = {section["id"]: section["heading"] for section in state["sections"]}
    lines = [suspect.line for suspect in batch]

    def place(line: Line) -> str:
        under = headings.get(line.section) if line.kind == "sentence" else ""
        return f"under “{under}”" if under else place_of(state, line)

    request = prompts.request(
        "refresh",
        state["tier"],
        state,
        reply_tokens=60 + sum(estimate_tokens(line.raw) + 25 for line in lines),
        evidence=ports.library.passages(id_ for cause in causes for id_ in cause.passage["successors"]),
        schema=schema_of(Repairs),
        changes=list({cause.rewording["was"]: cause.rewording for cause in causes}.values()),
        lines=[(place(line), line.raw) for line in lines],
    )
    try:
        reply = ports.model.ask(request, lambda reply: parsed(Repairs, reply))
    except (NoGoodReply, TooLarge):
        return {}
    return {lines[fix.number - 1]: fix.sentence for fix in reply.fixes if 0 < fix.number <= len(lines)}


def _versions(state: AgencyState, outdated: Outdated, suspect: Suspect, fix: str | None) -> list[str]:
    """What the line might become, best first: the model's wording, and then its own with the new figures."""
    assert state["ask"]
    line, versions = suspect.line, []
    if fix and line.kind == "sentence":
        section = next(section for section in state["sections"] if section["id"] == line.section)
        versions.append(in_place_of(sentences(section["text"])[line.index], fix))
    elif fix:
        versions.append(outline.one_line(strip_cites(fix)))
    was, now = suspect.causes[0].rewording["was"], suspect.causes[0].rewording["now"]
    if suspect.is_stale and now:
        swapped = line.raw.replace(was, now) if was in line.raw else suspect.with_new_figures()
        versions += [swapped] if swapped != line.raw or fix != "" else []
    sound = (
        with_cites(text, current_ids(ids, state["ask"]["superseded"])) if (ids := cited_ids(text)) else text
        for text in versions
        if text
        and (suspect.is_stale or outdated.drops_the_fact(suspect, text))
        and not any(old.is_sure or fix is None for old in outdated.old_figures(replace(line, raw=text)))
        and not broken_rule(strip_cites(text), state["brief"]["voice"])
    )
    return list(dict.fromkeys(sound))


def _first_to_pass(
    state: AgencyState, ports: Ports, versions: Mapping[Line, list[str]], found: Sequence[Suspect]
) -> dict[Line, Mended]:
    """Each version is checked in its place, so that the judge knows what "it" is."""
    assert state["ask"]
    superseded = state["ask"]["superseded"]
    sections = {section["id"]: section for section in state["sections"]}
    today = [id_ for passage in superseded if passage["changed"] for id_ in passage["successors"]]
    untrue = {suspect.line.raw for suspect in found if suspect.is_stale}
    news = {suspect.line: [cause.rewording["now"] for cause in suspect.causes] for suspect in found}
    passed: dict[Line, Mended] = {}
    for turn in range(2):
        trying = {
            line: texts[turn] for line, texts in versions.items() if texts[turn:] and line not in passed
        }
        drafts, latest = [], {line: text for line, (text, _) in passed.items()} | trying
        for line, text in trying.items():
            if line.kind != "sentence":
                piece = piece_as_evidence(state, text, untrue=untrue, news=news[line])
                drafts.append(Draft("", piece | ports.library.passages(today), headings=[text]))
                continue
            evidence = ports.library.passages([*cited_ids(text), *current_ids(line.cites, superseded), *today])
            around = _reworded(sections[line.section], latest)
            known = {
                key(unit): Verdict(ruling="no_claim", by="code")
                for unit in sentences(around["text"])
                if unit.raw not in text
            }
            drafts.append(Draft(around["text"], evidence, known=known, under=around["heading"]))
        for (line, text), draft, checked in zip(
            trying.items(), drafts, verify(state, ports, drafts), strict=True
        ):
            units = zip(sentences(checked.text), checked.verdicts, strict=True)
            new = [(unit, verdict) for unit, verdict in units if key(unit) not in draft.known]
            if not any(map(failed, [*checked.headings, *(verdict for _, verdict in new)])):
                cited = (
                    checked.text[new[0][0].start : new[-1][0].end]
                    if len(new) == len(sentences(text))
                    else text
                )
                passed[line] = (cited, {key(unit): verdict for unit, verdict in new})
    return passed


def _reworded(section: Section, lines: Mapping[Line, str]) -> Section:
    """With those of the lines that are its own. An empty sentence is cut."""
    own, heading = (
        {line: text for line, text in lines.items() if line.section == section["id"]},
        section["heading"],
    )
    for line in (line for line in own if line.kind == "heading"):
        heading = heading.replace(line.raw, own[line])
    texts = {line.index: text or None for line, text in own.items() if line.kind == "sentence"}
    return {**section, "heading": heading, "text": rewrite(section["text"], texts)}


def _section(
    section: Section,
    mended: Mapping[Line, Mended],
    held_back: set[Line],
    doubted: set[Line],
    superseded: Sequence[Superseded],
) -> Section:
    """Sentences that stay cite today's passages. Those `held_back` keep the old ones, and stay stale."""
    own = {
        line: new for line, new in mended.items() if line.section == section["id"] and line.kind != "field"
    }
    texts = {line.index: text for line, (text, _) in own.items() if line.kind == "sentence"}
    waiting, unchecked = (
        {line.index for line in lines if line.section == section["id"]} for lines in (held_back, doubted)
    )
    verdicts = {name: verdict for _, found in own.values() for name, verdict in found.items()}
    units = sentences(section["text"])
    for index, unit in enumerate(units):
        if index not in texts:
            ids = unit.cites if index in waiting else tuple(current_ids(unit.cites, superseded))
            if ids != unit.cites:
                texts[index] = with_cites(unit.raw, ids)
            if (verdict := verdict_of(section, unit)) and index not in unchecked:
                verdicts[key(replace(unit, cites=ids))] = verdict
    cuts = [
        Complaint(sentence=units[i].text, reason="its source has changed")
        for i, text in texts.items()
        if not text
    ]
    section = {
        **section,
        "heading": _reworded(section, {line: text for line, (text, _) in own.items()})["heading"],
        "text": rewrite(section["text"], {index: text or None for index, text in texts.items()}),
        "verdicts": verdicts,
        "evidence": current_ids(section["evidence"], superseded),
        "cuts": [*section["cuts"], *cuts],
    }
    return status.edited(section, section["text"]) if unchecked else section


def _over_their_limits(state: AgencyState, sections: Sequence[Section]) -> list[str]:
    limits = {platform["name"]: platform["characters"] for platform in state["brief"]["platforms"]}
    return [
        f"“{section['heading']}” is now {over} characters over the platform's limit."
        for section in sections
        if section["platform"] and (over := characters(section["text"]) - limits[section["platform"]]) > 0
    ]
