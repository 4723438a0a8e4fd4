"""The first state of a piece that is made from a finished one."""

from collections.abc import Mapping

from agents.brief import Brief
from agents.checks.numerals import figures
from agents.piece.markdown import heading_markdown, piece_markdown, without_comments
from agents.piece.types import Sentence, failed, own_entries
from agents.piece.walk import blocks_in, cited, sentences_in, walk
from agents.ports import Library, Passage
from agents.stale.changes import IMPORTED
from agents.state import AgencyState, first_state


def derived(parent: AgencyState, brief: Brief, passages: Mapping[str, Passage]) -> AgencyState:
    """What the user withheld, removed, required or corrected in the parent holds here too."""
    piece, state = without_comments(parent["piece"]), first_state(brief, review=False)
    sections = [section for section in piece["sections"] if "platform" in section] or piece["sections"]
    sentences = sentences_in(blocks_in(sections))
    corrected = [each["text"] for each in sentences if _is_a_correction(parent, each, passages)]
    asked = "\n".join([*parent["direction"], *parent["instructions"]])
    required = dict.fromkeys(s["text"] for s in sentences if s["author"] == "client" and s["text"] in asked)
    return {
        **state,
        "stage": "outlining",
        "tier": parent["tier"],
        "room": parent["room"],
        "subject": parent["subject"],
        "found": parent["found"],
        "glance": parent["glance"],
        "withheld": parent["withheld"],
        "shared": list(dict.fromkeys([*cited(piece), *parent["shared"]])),
        "basis": f"{heading_markdown(1, piece['title']['text'])}\n\n{piece_markdown(piece, only=sections)}",
        "piece": {
            **state["piece"],
            "wording": own_entries(piece),
            "cuts": [{**c, "section": ""} for c in piece["cuts"] if c["by"] == "user"],
        },
        # What rests on the user's word alone has no passage to be checked against.
        "instructions": [each["text"] for each in sentences if each["author"] == "user"],
        "direction": [
            *(f"Whatever a passage says, this holds: {text}" for text in corrected),
            *(f"Keep these words wherever they apply: “{text}”" for text in required),
        ],
    }


def _is_a_correction(parent: AgencyState, sentence: Sentence, passages: Mapping[str, Passage]) -> bool:
    """It has a figure or a name that the user gave or wrote, and that its passages do not hold."""

    def facts(*texts: str) -> set[object]:
        text = "\n".join(texts)
        # "14 days" in the same passage is no source for "$14".
        found = figures(text, parent["brief"]["language"])
        names = (word.strip('.,;:!?"”') for word in text.split()[1:] if word[0].isupper())
        return {*names, *((value, each.currency, each.kind) for each in found for value in each.readings)}

    held = (
        f"{passages[id_].title} {passages[id_].heading} {passages[id_].text}" for id_ in sentence["cites"]
    )
    unsourced = facts(sentence["text"]) - facts(".", parent["brief"]["topic"], *held)
    if sentence["author"] == "user":
        return bool(unsourced) or failed(sentence["verdict"])
    is_given = unsourced & facts(*parent["direction"], *parent["instructions"])
    return sentence["author"] == "model" and bool(is_given)


def with_imported_words(state: AgencyState, library: Library, *, wanted: bool = True) -> list[str]:
    """The shared passages. An imported post is a source for what is made of it, where none contradicts it."""
    own = [
        s["text"]
        for s, _, block, _ in walk(without_comments(state["piece"]))
        if wanted and block and s["author"] == "imported"
        if not (s["verdict"] and s["verdict"].get("fault") == "contradicted")
    ]
    passages = [Passage(text, IMPORTED, "", language=state["brief"]["language"]) for text in own]
    earlier = {
        id_ for id_, passage in library.passages(state["shared"]).items() if passage.source == IMPORTED
    }
    return [*(id_ for id_ in state["shared"] if id_ not in earlier), *library.keep(passages)]
