"""The Editor checks each section, sends sentences back a bounded number of times, and cuts the rest."""

from agents.brief import traits
from agents.checks.length import characters, spare_sentence
from agents.checks.repetition import ADDRESS, repeated
from agents.checks.verdict import Verdict, confirmed, failed
from agents.checks.voice import STOCK, phrase_in
from agents.draft import outline, status
from agents.draft.outline import counted
from agents.draft.verdicts import key, text_key, without
from agents.editor.factcheck import Checked, check, foreign_link
from agents.editor.fit import is_sound
from agents.ports import Desk, NothingLeft, Passage
from agents.prompts.cleaning import not_for_readers
from agents.retrieval import search
from agents.state import AgencyState, Complaint, Section, Update, reported, warned
from agents.text.language import detect_language, language_name
from agents.text.prose import sentences
from agents.text.words import count_words


def report_on(state: AgencyState, desk: Desk) -> Update:
    """The user's words are checked like any others, and stay as they are."""
    section = outline.next_with(state, "edited")
    units = sentences(section["text"])
    nearest = [p for index in sorted(_own(section)) for p in search(state, desk, [units[index].text], 2)]
    everything = [
        *section["evidence"],
        *(i for s in units for i in s.cites),
        *desk.library.keep(nearest[:12]),
    ]
    widened: Section = {**section, "evidence": list(dict.fromkeys(everything))}
    checked = _check(state, desk, widened, _evidence(state, desk, widened))
    read = status.done({**widened, "verdicts": _verdicts(checked)})
    doubtful = sum(map(failed, checked.outcomes))
    summary = f"Read your edits to {outline.label(state, section)}: {counted(doubtful, 'unsupported claim')}"
    update: Update = {"sections": outline.replaced(state["sections"], read)}
    if (over := _characters_over(state, section)) > 0:
        too_long = f"Your version of “{section['heading']}” is {over} characters over the platform's limit."
        update["caveats"] = [*state["caveats"], too_long]
    return reported(summary, update)


def review(state: AgencyState, desk: Desk) -> Update:
    section = outline.next_with(state, "drafted")
    where = outline.label(state, section)
    if (note := _whole_section_note(state, section)) and desk.has_writer(state):
        sent_back = status.to_rewrite(section, note)
        return reported(
            f"Sent {where} back: {note}", {"sections": outline.replaced(state["sections"], sent_back)}
        )
    evidence = _evidence(state, desk, section)
    section = _without_repeats(state, section)
    checked = _check(state, desk, section, evidence)
    section = {**section, "text": checked.text, "verdicts": _verdicts(checked)}
    faults = _faults(state, section, checked, evidence)
    complaints = _complaints(state, section, faults)
    if complaints and status.may_be_repaired(section) and desk.has_writer(state):
        section = status.to_repair(section, complaints)
        summary = f"Sent {counted(len(complaints), 'sentence')} of {where} back: {complaints[0]['reason']}"
        return reported(summary, {"sections": outline.replaced(state["sections"], section)})
    section = _within_its_limit(state, _cut(state, section, faults))
    section = status.done({**section, "heading": _sound_heading(state, section, evidence)})
    claims = sum(map(confirmed, section["verdicts"].values()))
    summary = f"Checked {where}: {counted(claims, 'claim')} supported" + (
        f", {len(faults)} cut" if faults else ""
    )
    return reported(summary, _settled(state, section))


def _evidence(state: AgencyState, desk: Desk, section: Section) -> dict[str, Passage]:
    return {} if section["role"] == "plan" else desk.library.passages(outline.evidence_of(state, section))


def _check(state: AgencyState, desk: Desk, section: Section, evidence: dict[str, Passage]) -> Checked:
    return check(
        section["text"],
        evidence,
        desk.model,
        brief=outline.brief_text(state, desk.library.passages(state["shared"]) if not evidence else {}),
        language=state["brief"]["language"],
        known=section["verdicts"],
        as_written=_own(section),
        heading=section["heading"] if section["role"] != "post" else "",
        selling=bool(evidence) and _is_selling(state),
    )


def _is_selling(state: AgencyState) -> bool:
    return traits(state["brief"]["format"]).selling


def _own(section: Section) -> set[int]:
    return {
        i
        for i, sentence in enumerate(sentences(section["text"]))
        if text_key(sentence.text) in section["own"]
    }


def _verdicts(checked: Checked) -> dict[str, Verdict]:
    return {key(s): outcome for s, outcome in zip(sentences(checked.text), checked.outcomes, strict=True)}


def _whole_section_note(state: AgencyState, section: Section) -> str:
    if section["sent_back"] or section["role"] == "plan":
        return ""
    if _in_another_language(state, section):
        return f"It is in the wrong language. Write it in {language_name(state['brief']['language'])}."
    if (over := _characters_over(state, section)) > 0:
        return f"It is {over} characters over the platform's limit. Shorten it, and keep its call to action."
    return ""


def _in_another_language(state: AgencyState, section: Section) -> bool:
    wanted = state["brief"]["language"]
    text = " ".join(sentence.text for sentence in sentences(section["text"]) if sentence.kind != "code")
    # Code tells close relatives apart poorly, and a model that slips goes to English or to another script.
    return count_words(text) >= 30 and wanted != detect_language(text, wanted) in ("en", "zh", "ja", "ru")


def _without_repeats(state: AgencyState, section: Section) -> Section:
    if section["role"] == "plan":
        return section
    brief = state["brief"]
    others = [s["text"] for s in state["sections"] if s["id"] != section["id"] and s["role"] != "plan"]
    said = repeated(section["text"], others, brief["format"], brief["language"]) - _own(section)
    return _cut(state, section, dict.fromkeys(said, "it was said already"))


def _faults(
    state: AgencyState, section: Section, checked: Checked, evidence: dict[str, Passage]
) -> dict[int, str]:
    """Why each sentence that may not ship may not."""
    # The short file behind marketing copy is the client's own word. Any other may be a saved page.
    notes = {id_: p for id_, p in evidence.items() if id_ in state["shared"] and "://" not in p.source}
    trusted = outline.brief_text(state, notes if _is_selling(state) else {})
    given = " ".join([trusted, *(passage.text for passage in evidence.values())])
    faults = {}
    for index, (sentence, outcome) in enumerate(zip(sentences(checked.text), checked.outcomes, strict=True)):
        if failed(outcome):
            faults[index] = outcome["reason"]
        elif phrase := phrase_in(sentence.text, state["brief"]["voice"]["banned"]):
            faults[index] = f"the voice guide bans “{phrase}”"
        elif sentence.kind != "code" and (reason := not_for_readers(sentence.text, given)):
            faults[index] = reason
        elif section["role"] != "plan" and (link := foreign_link(sentence.raw, trusted)):
            faults[index] = f"the link {link} is not in the brief, and only the brief may add links"
    own = _own(section)
    return {index: reason for index, reason in faults.items() if index not in own}


def _complaints(state: AgencyState, section: Section, faults: dict[int, str]) -> list[Complaint]:
    """What is worth sending back: not code, and not what the Writer has already declined to mend."""
    declined = {complaint["sentence"] for complaint in section["complaints"]}
    own, complaints = _own(section), []
    for index, sentence in enumerate(sentences(section["text"])):
        stock = (
            None
            if section["repairs"] or section["sent_back"] or index in own
            else phrase_in(sentence.text, STOCK)
        )
        reason = faults.get(index) or (stock and f"“{stock}” is a stock phrase; say it plainly")
        if reason and sentence.raw not in declined and sentence.kind != "code":
            complaints.append(Complaint(sentence=sentence.raw, reason=reason))
    return complaints


def _cut(state: AgencyState, section: Section, reasons: dict[int, str]) -> Section:
    if not reasons:
        return section
    units = sentences(section["text"])
    cuts = [Complaint(sentence=units[index].text, reason=reasons[index]) for index in sorted(reasons)]
    return {**without(section, set(reasons), state["brief"]["language"]), "cuts": [*section["cuts"], *cuts]}


def _characters_over(state: AgencyState, section: Section) -> int:
    limits = {platform["name"]: platform["characters"] for platform in state["brief"]["platforms"]}
    return characters(section["text"]) - limits[section["platform"]] if section["platform"] else 0


def _within_its_limit(state: AgencyState, section: Section) -> Section:
    while (over := _characters_over(state, section)) > 0:
        spare = spare_sentence(section["text"], over // 6, state["brief"]["language"])
        units = sentences(section["text"])
        unlinked = [index for index, unit in enumerate(units) if not ADDRESS.search(unit.raw)]
        index = spare or max(unlinked, default=len(units) - 1)
        shorter = _cut(state, section, {index: "the post was over its platform's limit"})
        if not shorter["text"].strip():
            break
        section = shorter
    return section


def _sound_heading(state: AgencyState, section: Section, evidence: dict[str, Passage]) -> str:
    """A heading is held to the same facts and bans. If it fails, the section's own search words stand in."""
    if section["role"] == "plan" or text_key(section["heading"]) in section["own"]:
        return section["heading"]
    if section["role"] == "post":
        number_and_platform, _, subject = section["heading"].partition(": ")
        return section["heading"] if is_sound(state, subject, evidence) else number_and_platform
    choices = [section["heading"], *(query[:1].upper() + query[1:] for query in section["queries"])]
    return next((heading for heading in choices if not heading or is_sound(state, heading, evidence)), "")


def _settled(state: AgencyState, section: Section) -> Update:
    """Put a checked section back. One with nothing left goes, heading and all."""
    warnings, caveats = [], list(state["caveats"])
    if not section["text"].strip() and (before := section["before"]):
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
    elif _in_another_language(state, section):
        warnings.append(
            f"Some of the piece is not in {language_name(state['brief']['language'])}, as it should be."
        )
    return {"sections": sections, "warnings": warned(state, *warnings), "caveats": caveats}
