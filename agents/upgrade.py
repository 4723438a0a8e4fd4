"""Brings a state that release 0.1.0 or 0.2.0 stored up to version 3, in which the piece is data.

They held each section as Markdown, with its verdicts and authors in tables keyed by a hash of the sentence.
"""

import hashlib
from collections.abc import Mapping
from typing import Any, cast

from agents.asks import new_ask
from agents.brief import Brief, no_voice
from agents.outline import in_chapters, planned
from agents.piece.align import align
from agents.piece.apply import apply
from agents.piece.markdown import headings
from agents.piece.marks import take_marks
from agents.piece.parse import as_row, cells, parse
from agents.piece.posts import as_posts
from agents.piece.types import (
    Block,
    Piece,
    Section,
    Sentence,
    Verdict,
    empty_piece,
    new_section,
    new_sentence,
)
from agents.piece.walk import numbered, walk
from agents.state import AgencyState, first_state

Stored = Mapping[str, Any]
WRITTEN_AGAIN = ("pending", "planned", "thin", "ready")
ADDED_TO_BRIEF = {
    "sections": 0,
    "depth": "standard",
    "keyword": "",
    "start": "",
    "call_to_action": "",
    "facts": [],
    "links": [],
    "required": [],
}
ADDED_TO_FORMAT = {"fields": [], "call_to_action": False, "plan": True, "titled": True}


def upgraded(stored: Stored) -> dict[str, Any]:
    """A whole state. Anything else, and a state of today's version, comes back as it is."""
    if "version" in stored or not {"brief", "step", "sections"} <= stored.keys():
        return dict(stored)
    from agents.router import rule_for

    blank = first_state(_brief(stored["brief"]), review=False)
    kept = {name: stored[name] for name in blank.keys() & stored.keys() - {"brief"}}
    state = cast(AgencyState, {**blank, **kept, "piece": _piece(stored, blank["brief"])})
    state |= _work_left(state, stored)  # type: ignore[typeddict-item]
    # 0.1.0 stored this warning, which now follows from the sections.
    state["warnings"] = [text for text in state["warnings"] if not text.endswith("so that is unsourced.")]
    if state["next_action"] != "end":
        state["next_action"] = rule_for(state).role
    return dict(state)


def upgraded_answer(state: AgencyState, stored: Stored) -> dict[str, Any]:
    """What a user said at a review, where an earlier release saved it and was stopped before it acted."""
    from agents.router import hand_over

    answer = {name: value for name, value in stored.items() if name in AgencyState.__annotations__}
    if "sections" in stored:
        answer["piece"] = piece = _piece(stored, state["brief"])
        answer["chapters"] = in_chapters(state, piece)
    if ask := stored.get("ask"):
        answer["ask"] = new_ask(ask["kind"]) | ask
    return dict(hand_over(state, stored["summary"], answer))  # type: ignore[arg-type]


def _brief(stored: Stored) -> Brief:
    """With what its release meant by each key that it lacks."""
    form, voice = ADDED_TO_FORMAT | stored["format"], no_voice() | stored["voice"]
    form.setdefault("own_voice", form["name"] == "blog")
    kept = {name: value for name, value in stored.items() if name != "numbering"}
    return cast(Brief, {**ADDED_TO_BRIEF, **kept, "format": form, "voice": voice})


def _work_left(state: AgencyState, stored: Stored) -> dict[str, Any]:
    """A rewrite that was under way is asked for again, as is a refresh."""
    ask, sections = stored["ask"], stored["sections"]
    ask = ask and new_ask(ask["kind"], ask["text"], ask["sections"])
    if not ask and (
        open_ := [s for s in sections if s["text"] and s["note"] and s["status"] in WRITTEN_AGAIN]
    ):
        labels, wanted = headings(state["piece"]), [section["heading"] for section in open_]
        numbers = [n for n, section in numbered(state["piece"]).items() if labels[section["id"]] in wanted]
        ask = new_ask("change", "\n".join(dict.fromkeys(section["note"] for section in open_)), numbers)
    chapters = in_chapters(state, state["piece"])
    requests = "\n".join(dict.fromkeys(s["note"] for s in sections if s["note"] and not s["text"]))
    chapters = [{**chapter, "request": requests} for chapter in chapters]
    stage = (
        "drafting"
        if stored["stage"] == "fitting" or (chapters and stored["stage"] == "final")
        else stored["stage"]
    )
    return {"ask": ask, "chapters": chapters, "stage": stage}


def _piece(stored: Stored, brief: Brief) -> Piece:
    own = {key for section in stored["sections"] for key in section["own"]}
    sections = [new_section()]
    for old in stored["sections"]:
        first, *inner = _sections(old, brief)
        if old["heading"] or sections[1:]:
            sections += [first, *inner]
        else:
            sections = [{**first, "blocks": sections[0]["blocks"] + first["blocks"]}, *inner]
    fields = {name: new_sentence(text) for name, text in stored.get("fields", {}).items()}
    copy: Piece = {
        **empty_piece(),
        "title": new_sentence(stored["title"]),
        "fields": fields,
        "sections": sections,
    }
    # For the ids. The sentences come out in the order in which they went in.
    piece = apply(empty_piece(), align(empty_piece(), copy), by="user")
    for was, now in zip(walk(copy), walk(piece), strict=True):
        standing = was.sentence if was.section else _line(was.sentence["text"], own)
        now.sentence.update({"author": standing["author"], "verdict": standing["verdict"]})
        now.sentence.update({"mended": True} if standing.get("mended") else {})
    ids = {section["heading"]["text"]: section["id"] for section in piece["sections"]}
    piece["cuts"] = [
        {
            "section": ids.get(old["heading"], ids[""]),
            "text": cut["sentence"],
            "reason": cut["reason"],
            "by": "model",
        }
        for old in stored["sections"]
        for cut in old["cuts"]
    ]
    return {**piece, "front_matter": stored.get("front_matter", "")}


def _sections(old: Stored, brief: Brief) -> list[Section]:
    """More than one where its text has headings of its own."""
    parsed = parse(f"# -\n\n{old['text']}", html=bool(old["typed"]))["sections"]
    first: Section = {**parsed[0], "heading": _line(old["heading"], old["own"]), "level": old["level"]}
    if not old["text"] and old["status"] != "done":
        first["plan"] = planned("", old["aim"], old["words"], old.get("parts", []), old["queries"])["plan"]
    if old["platform"]:
        first = as_posts({**empty_piece(), "sections": [first]}, [old["platform"]])["sections"][0]
        first["platform"] = old["platform"]
    if date := old.get("fields", {}).get("date"):
        first["date"] = date
    sections: list[Section] = [first]
    sections += ({**s, "heading": _line(s["heading"]["text"], old["own"])} for s in parsed[1:])
    for section in sections:
        section.update({"unsourced": True} if old["unsourced"] else {})
        for block in section["blocks"]:
            for sentence in block["sentences"]:
                _give_standing(sentence, _as_it_was_written(block, sentence, old["text"]), old, brief)
    return sections


def _line(text: str, own: Any) -> Sentence:
    """A title, a heading or a field. Only those that had passed were kept."""
    author = "user" if _key(text) in own else "model"
    verdict = {"ruling": "no_claim", "by": "code"} if text else None
    return cast(Sentence, {**new_sentence(text), "author": author, "verdict": verdict})


def _as_it_was_written(block: Block, sentence: Sentence, markdown: str) -> str:
    """Its key was made from a row as it was spaced, and from code with its fences."""
    if block["kind"] == "code":
        return f"```{block['language']}\n{sentence['text']}\n```"
    rows = (take_marks(line)[0].strip() for line in markdown.splitlines() if block["kind"] == "table")
    return next((row for row in rows if as_row(cells(row)) == sentence["text"]), sentence["text"])


def _give_standing(sentence: Sentence, text: str, old: Stored, brief: Brief) -> None:
    """One that is now split in another way has no verdict, and is the user's if any there may be."""
    stored = old["verdicts"].get(_key(f"{text} {' '.join(sorted(sentence['cites']))}"))
    sentence["verdict"] = _verdict(stored) if stored else None
    if _key(text) in old["own"] or (old["own"] and not stored and old["status"] in ("done", "edited")):
        sentence["author"] = "user"
    elif brief["format"]["call_to_action"] and text in brief["call_to_action"]:
        sentence["author"] = "client"
    elif _key(text) in old["mended"]:
        sentence["mended"] = True


def _verdict(stored: Any) -> Verdict:
    """0.1.0 stored who had passed a sentence, or else the complaint."""
    if not isinstance(stored, str):
        return cast(Verdict, stored)
    if stored in ("code", "judge", "no_claim"):
        ruling, by = ("no_claim", "code") if stored == "no_claim" else ("supported", stored)
        return cast(Verdict, {"ruling": ruling, "by": by})
    return {"ruling": "unsupported", "by": "code", "reason": stored}


def _key(text: str) -> str:
    return hashlib.blake2b(" ".join(text.split()).encode(errors="replace"), digest_size=5).hexdigest()
