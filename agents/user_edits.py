"""The user's own changes, whether typed into a file, tracked in Word or asked for."""

from collections.abc import Iterable

from agents.editor.ending import after_hand_edits
from agents.outline import budgeted
from agents.piece.align import align
from agents.piece.apply import apply
from agents.piece.edits import Edit
from agents.piece.markdown import blocks_markdown, unmarked
from agents.piece.parse import parse
from agents.piece.posts import as_posts
from agents.piece.types import Piece, Plan, Section
from agents.piece.walk import preface, walk
from agents.rewriting import SAME_FACT
from agents.state import AgencyState, Update
from agents.text.likeness import likeness
from agents.text.words import count_words, one_line, plain_words


def edited_by_user(state: AgencyState, edits: Iterable[Edit]) -> Update:
    """A sentence that still stands elsewhere, or that they put back, is not a removed fact."""
    piece = apply(state["piece"], edits, by="user")
    if any(cut["by"] == "user" for cut in piece["cuts"]):
        standing = {_start(each.sentence["text"]): each.sentence["text"] for each in walk(piece)}
        piece["cuts"] = [
            cut
            for cut in piece["cuts"]
            if cut["by"] != "user" or likeness(cut["text"], standing.get(_start(cut["text"]), "")) < SAME_FACT
        ]
    return {"piece": piece, **after_hand_edits(state, piece)}


def _start(text: str) -> tuple[str, ...]:
    return tuple(plain_words(text)[:4])


def with_outline(state: AgencyState, markdown: str) -> Piece:
    """The text under a heading is its aim. Raises ValueError, with the cure, if there is nothing to write."""
    old, platforms = state["piece"], {each["name"]: each["words"] for each in state["brief"]["platforms"]}
    has_posts = any("platform" in section for section in old["sections"])
    copy = as_posts(parse(markdown), list(platforms) if has_posts else [])
    if has_posts and not any("platform" in section for section in copy["sections"]):
        raise ValueError("The plan has no posts. Start each with a line such as: ## 1. X: Subject")
    if old["sections"][1:] and not copy["sections"][1:]:
        raise ValueError("The outline has no sections. Start each with a line such as: ## Heading")
    plans = {section["heading"]["text"]: section["plan"] for section in old["sections"] if "plan" in section}
    # The Audience and Themes of a plan of posts are text already.
    written = len(preface(copy)) if has_posts else 0
    sections = copy["sections"][:written]
    for index, section in list(enumerate(copy["sections"]))[written:]:
        heading, aim = section["heading"]["text"], one_line(blocks_markdown(section["blocks"], unmarked))
        bare: Section = {**section, "blocks": []}
        if has_posts:
            bare["platform"] = section.get("platform") or sections[-1]["platform"]
        plan = _plan(plans.get(heading), heading, aim, platforms.get(bare.get("platform", ""), 0))
        is_a_parent = heading and any(s["level"] > bare["level"] for s in copy["sections"][index + 1 :][:1])
        is_left_out = not aim and (is_a_parent or not heading) and heading not in plans
        sections.append(bare if is_left_out else {**bare, "plan": plan})
    title = copy["title"] if copy["title"]["text"] else old["title"]
    sections = sections if has_posts else budgeted(sections, state["target"] - count_words(title["text"]))
    return apply(old, align(old, {**old, "title": title, "sections": sections}), by="user")


def _plan(old: Plan | None, heading: str, aim: str, words: int) -> Plan:
    if old and one_line(old["aim"]) == aim:
        return old
    return {
        "aim": aim,
        "words": old["words"] if old else words,
        "parts": [],
        "queries": list(filter(None, [heading, aim])),
    }
