"""The Editor checks what is drafted, sends sentences back a bounded number of times, and cuts the rest."""

from collections.abc import Sequence

from agents.checks.addresses import ADDRESS
from agents.checks.claims import examine
from agents.checks.length import characters, to_cut
from agents.checks.repetition import repeated
from agents.checks.verdict import confirmed, failed
from agents.checks.voice import STOCK, broken_rule, phrase_in
from agents.checks.wording import atoms
from agents.draft import outline, status
from agents.draft.outline import counted
from agents.draft.paragraphs import is_only_cut
from agents.draft.verdicts import key, text_key, verdict_of, with_cuts
from agents.editor.ending import after_an_edit
from agents.editor.factcheck import Draft, verify
from agents.ports import Ports, NothingLeft
from agents.prompts.cleaning import not_for_readers
from agents.state import AgencyState, Complaint, Section, Update, after, reported, warned
from agents.text.prose import CITE, sentences


def report_on(state: AgencyState, ports: Ports) -> Update:
    """The user's words are checked like any others, and stay as they are."""
    edited = [section for section in state["sections"] if section["status"] == "edited"]
    checked = _checked(state, ports, edited, [[] for _ in edited])
    read = [status.done({**new, "text": old["text"]}) for old, new in zip(edited, checked, strict=True)]
    doubtful = sum(len(_unsupported(section)) for section in read)
    too_long = [
        f"Your version of “{section['heading']}” is {over} characters over the platform's limit."
        for section in read
        if (over := _characters_over(state, section)) > 0
    ]
    update: Update = {
        "sections": outline.replaced(state["sections"], *read),
        "caveats": [*state["caveats"], *too_long],
    }
    for section in read:
        update |= after_an_edit(after(state, update), section)
    return reported(
        f"Read your edits to {_named(state, read)}: {counted(doubtful, 'unsupported claim')}", update
    )


def review(state: AgencyState, ports: Ports) -> Update:
    drafted = [section for section in state["sections"] if section["status"] == "drafted"]
    if ports.has_writer(state) and (long := _to_shorten(state, drafted)):
        summary = f"Sent {_named(state, long)} back: {long[0]['note']}"
        return reported(summary, {"sections": outline.replaced(state["sections"], *long)})
    where, cuts = _named(state, drafted), sum(len(section["cuts"]) for section in state["sections"])
    drafted = _without_repeats(state, drafted)
    headings = _headings(state, drafted)
    checked = _checked(state, ports, drafted, headings)
    state = after(state, {"sections": outline.replaced(state["sections"], *checked)})
    claims, queried = 0, []
    for id_, own in zip([section["id"] for section in drafted], headings, strict=True):
        section = next(section for section in state["sections"] if section["id"] == id_)
        faults, unsound = _faults(state, ports, section), _unsound(state, own)
        complaints = _complaints(section, faults, unsound)
        claims += sum(confirmed(v) for unit in sentences(section["text"]) if (v := verdict_of(section, unit)))
        if complaints and status.may_be_repaired(section) and ports.has_writer(state):
            queried += complaints
            returned = status.to_repair(section, complaints)
            state = after(state, {"sections": outline.replaced(state["sections"], returned)})
            continue
        section = _within_its_limit(state, with_cuts(section, faults, state["brief"]["language"]))
        dropped = [Complaint(sentence=heading, reason=reason) for heading, reason in unsound.items()]
        state = after(state, _settled(state, status.done({**section, "cuts": [*section["cuts"], *dropped]})))
        state = after(state, renamed(state, {old: _stand_in(state, ports, section, old) for old in unsound}))
    cuts = sum(len(section["cuts"]) for section in state["sections"]) - cuts
    summary = f"Checked {where}: {counted(claims, 'claim')} supported" + (f", {cuts} cut" if cuts else "")
    if queried:
        summary += f". Sent {counted(len(queried), 'sentence')} back: {queried[0]['reason']}"
    update: Update = {"title": state["title"], "sections": state["sections"]}
    return reported(summary, {**update, "warnings": state["warnings"], "caveats": state["caveats"]})


def renamed(state: AgencyState, changes: dict[str, str]) -> Update:
    """With these titles and headings in place of those."""

    def heading_of(section: Section) -> str:
        old = _subject(section)
        if old not in changes:
            return section["heading"]
        return f"{section['heading'].removesuffix(old)}{changes[old]}".removesuffix(": ")

    return {
        "title": changes.get(state["title"], state["title"]) or state["brief"]["topic"],
        "sections": [{**section, "heading": heading_of(section)} for section in state["sections"]],
    }


def _named(state: AgencyState, sections: Sequence[Section]) -> str:
    noun = "post" if sections[-1]["role"] == "post" else "section"
    return counted(len(sections), noun) if sections[1:] else outline.label(state, sections[0])


def _subject(section: Section) -> str:
    """Its heading, less a post's number and platform."""
    return section["heading"].partition(": ")[2] if section["role"] == "post" else section["heading"]


def _headings(state: AgencyState, drafted: Sequence[Section]) -> list[list[str]]:
    """What each section answers for: its heading and those above it, but for the user's own."""
    taken, found = {text_key(""), text_key(state["brief"]["topic"]), *outline.own_keys(state)}, []
    for section in drafted:
        above = (s for s in state["sections"] if s["role"] == "heading")
        parents = [
            s["heading"]
            for s in above
            if section["id"] in [u["id"] for u in outline.under(state["sections"], s)]
        ]
        own = [state["title"], *parents, _subject(section)] if section["role"] != "plan" else []
        found.append([heading for heading in dict.fromkeys(own) if text_key(heading) not in taken])
        taken.update(map(text_key, own))
    return found


def _checked(
    state: AgencyState, ports: Ports, sections: Sequence[Section], headings: Sequence[list[str]]
) -> list[Section]:
    """With a verdict on each sentence and new heading, and with the passages that they now rest on."""
    heard = {name for section in state["sections"] for name in section["verdicts"]}
    drafts = []
    for section, own in zip(sections, headings, strict=True):
        ids = [*outline.evidence_of(state, section), *CITE.findall(section["text"])]
        evidence = {} if section["role"] == "plan" else ports.library.passages(ids)
        fresh = [heading for heading in own if text_key(heading) not in heard]
        drafts.append(
            Draft(section["text"], evidence, fresh, section["verdicts"], section["own"], _subject(section))
        )
    standing = {text_key(state["title"]), *(text_key(_subject(section)) for section in state["sections"])}
    results: list[Section] = []
    for section, draft, checked in zip(sections, drafts, verify(state, ports, drafts), strict=True):
        verdicts = {name: verdict for name, verdict in section["verdicts"].items() if name in standing}
        verdicts |= zip(map(text_key, draft.headings), checked.headings, strict=True)
        verdicts |= zip(map(key, sentences(checked.text)), checked.verdicts, strict=True)
        found = (id_ for own in checked.passages for id_ in own if id_ not in draft.evidence)
        evidence_ids = list(dict.fromkeys([*section["evidence"], *found]))
        results.append({**section, "text": checked.text, "verdicts": verdicts, "evidence": evidence_ids})
    return results


def _own(state: AgencyState, section: Section) -> set[int]:
    """The user's sentences, and the client's call to action."""
    call = {atoms(unit.text) for unit in sentences(state["brief"]["call_to_action"])}
    units = enumerate(sentences(section["text"]))
    return {i for i, unit in units if text_key(unit.text) in section["own"] or atoms(unit.text) in call}


def _to_shorten(state: AgencyState, drafted: Sequence[Section]) -> list[Section]:
    note = "It is {} characters over the platform's limit. Shorten it, and keep its call to action."
    return [
        status.to_rewrite(section, note.format(over))
        for section in drafted
        if not section["sent_back"] and (over := _characters_over(state, section)) > 0
    ]


def _without_repeats(state: AgencyState, drafted: Sequence[Section]) -> list[Section]:
    """The first telling stays, though an opening gives way to the body."""
    brief, fresh = state["brief"], {section["id"] for section in drafted}
    said = [s["text"] for s in state["sections"] if s["id"] not in fresh and s["role"] != "plan"]
    shorter = []
    for section in sorted(drafted, key=lambda section: section["role"] == "opening"):
        if section["role"] != "plan":
            again = repeated(section["text"], said, brief["format"], brief["language"]) - _own(state, section)
            shorter.append(with_cuts(section, dict.fromkeys(again, "it was said already"), brief["language"]))
            said.append(shorter[-1]["text"])
    return outline.replaced(drafted, *shorter)


def _unsupported(section: Section) -> dict[int, str]:
    verdicts = enumerate(verdict_of(section, unit) for unit in sentences(section["text"]))
    return {index: verdict["reason"] for index, verdict in verdicts if verdict and failed(verdict)}


def _faults(state: AgencyState, ports: Ports, section: Section) -> dict[int, str]:
    """Why each sentence that may not ship may not."""
    given = outline.brief_text(state, ports.library.passages(outline.evidence_of(state, section)))
    faults = {
        index: broken_rule(unit.text, state["brief"]["voice"]) or not_for_readers(unit.text, given)
        for index, unit in enumerate(sentences(section["text"]))
        if unit.kind != "code"
    }
    own = _own(state, section)
    return {i: reason for i, reason in (faults | _unsupported(section)).items() if reason and i not in own}


def _unsound(state: AgencyState, headings: Sequence[str]) -> dict[str, str]:
    known = {name: v for section in state["sections"] for name, v in section["verdicts"].items() if failed(v)}
    reasons = (
        known[text_key(h)]["reason"] if text_key(h) in known else broken_rule(h, state["brief"]["voice"])
        for h in headings
    )
    return {heading: reason for heading, reason in zip(headings, reasons, strict=True) if reason}


def _complaints(section: Section, faults: dict[int, str], unsound: dict[str, str]) -> list[Complaint]:
    """What is worth sending back: not what the Writer has already declined to mend."""
    reasons = {f"# {heading}": reason for heading, reason in unsound.items()}
    is_first_draft = not section["repairs"] and not section["sent_back"]
    for index, unit in enumerate(sentences(section["text"])):
        if index in faults:
            reasons[unit.raw] = faults[index]
        elif (
            is_first_draft
            and text_key(unit.text) not in section["own"]
            and (stock := phrase_in(unit.text, STOCK))
        ):
            reasons[unit.raw] = f"“{stock}” is a stock phrase; say it plainly"
    declined = {complaint["sentence"] for complaint in section["complaints"]}
    return [Complaint(sentence=raw, reason=reason) for raw, reason in reasons.items() if raw not in declined]


def _stand_in(state: AgencyState, ports: Ports, section: Section, heading: str) -> str:
    """For a heading that failed, the section's own search words, if code finds no fault in them."""
    evidence = ports.library.passages(outline.evidence_of(state, section))
    for words in section["queries"] if heading == section["heading"] else ():
        findings = examine(f"## {words}", evidence, brief=outline.brief_text(state))
        is_sound = all(finding.verdict != "unsupported" for finding in findings) and not ADDRESS.search(words)
        if is_sound and atoms(words) != atoms(heading) and not broken_rule(words, state["brief"]["voice"]):
            return words[:1].upper() + words[1:]
    return ""


def _characters_over(state: AgencyState, section: Section) -> int:
    limits = {platform["name"]: platform["characters"] for platform in state["brief"]["platforms"]}
    return (
        characters(section["text"], section["platform"]) - limits[section["platform"]]
        if section["platform"]
        else 0
    )


def _within_its_limit(state: AgencyState, section: Section) -> Section:
    while (over := _characters_over(state, section)) > 0:
        spare = to_cut(section["text"], over // 6, state["brief"]["language"])
        units = sentences(section["text"])
        kept = _own(state, section) | {index for index, unit in enumerate(units) if ADDRESS.search(unit.raw)}
        gone = spare - kept or {max({*range(len(units))} - kept, default=len(units) - 1)}
        reasons = dict.fromkeys(gone, "the post was over its platform's limit")
        shorter = with_cuts(section, reasons, state["brief"]["language"])
        if not shorter["text"].strip():
            break
        section = shorter
    return section


def _settled(state: AgencyState, section: Section) -> Update:
    """Put a checked section back. One with nothing left goes, heading and all."""
    warnings, caveats = [], list(state["caveats"])
    if (before := section["before"]) and is_only_cut(section, before["text"]):
        section = {**section, "text": before["text"], "verdicts": before["verdicts"]}
        caveats.append(
            f"No rewrite of {outline.label(state, section)} passed the checks, so it stays as it was."
        )
    sections = outline.replaced(state["sections"], {**section, "before": None})
    if not section["text"].strip():
        sections = outline.removed(sections, section)
        if all(other["role"] == "plan" for other in sections):
            raise NothingLeft("No sentence of the draft passed the checks.")
        warnings.append(
            f"Nothing in “{section['heading'] or 'the opening'}” passed the checks, so it is left out."
        )
    elif (over := _characters_over(state, section)) > 0:
        caveats.append(
            f"“{section['heading']}” is {over} characters over the platform's limit, and no sentence can go."
        )
    return {"sections": sections, "warnings": warned(state, *warnings), "caveats": caveats}
