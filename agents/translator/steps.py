"""The Writer translates, and the Editor holds each sentence against its original."""

import re
from collections.abc import Iterator, Sequence
from copy import deepcopy

from agents import prompts
from agents.checks.length import characters_over, limit_of, within_limits
from agents.editor.ending import with_ending
from agents.editor.fields import CHARACTERS
from agents.piece.types import Piece
from agents.piece.walk import Located, walk
from agents.ports import Ports, Tier, WrongLanguage
from agents.prompts.batches import batches
from agents.prompts.schemas import S, Shape, parsed, schema_of
from agents.state import AgencyState, Update, after, reported
from agents.text.language import language_name
from agents.text.words import count_words, counted, estimate_tokens, one_line, words_to_tokens
from agents.translator.faults import fault_in, terms_in
from agents.translator.following import in_front_matter, translatable
from agents.translator.orders import left_lines
from agents.translator.types import DueLine

MOST_TRIES = 3
MOST_TOKENS = 12_000
FIXED_TOKENS = 2_000
"""The instructions, the schema and the model's reasoning."""
NEEDS_A_MODEL = "The embedded model cannot translate. Set GROQ_API_KEY, or name another model with --model."
_ORDINAL = re.compile(r"\A(\d+\.) ")


class Translated(Shape):
    number: int
    translation: str


class Translations(Shape):
    lines: list[Translated]


class Mistake(Shape):
    number: int
    reason: str


class Mistakes(Shape):
    errors: list[Mistake]


def needs_translating(state: AgencyState) -> bool:
    return state["stage"] == "translating" and bool(_at("translate", state))


def translate(state: AgencyState, ports: Ports) -> Update:
    if not ports.has_writer(state):
        raise WrongLanguage(NEEDS_A_MODEL)
    translation, due = state["translation"], _at("translate", state)
    offered = {
        _key(line): "".join([each.translation for each in reply.lines if each.number == number][-1:])
        for batch, reply in _asked(state, ports, state["tier"], due, Translations)
        for number, line in enumerate(batch, 1)
    }

    def tried(line: DueLine) -> DueLine:
        if _key(line) not in offered:
            return {**line, "stage": "left", "fault": "it is too long for one request"}
        text = _tidied(offered[_key(line)], line["original"])
        line = {**line, "text": text, "tries": line["tries"] + 1, "stage": "compare"}
        languages = translation["language"], state["brief"]["language"]
        fault = fault_in(text, line["original"], languages, translation["terms"])
        return _sent_back(line, fault) if fault else line

    lines = [tried(line) if line["stage"] == "translate" else line for line in translation["lines"]]
    update: Update = {"translation": {**translation, "lines": lines}}
    return reported(f"Translated {counted(len(due), 'sentence')}", update)


def compare(state: AgencyState, ports: Ports) -> Update:
    translation, due = state["translation"], _at("compare", state)
    tier: Tier = "fast" if ports.has_judge else state["tier"]
    if due and ports.model.is_small(tier):
        raise WrongLanguage(NEEDS_A_MODEL)
    faults = {
        _key(batch[each.number - 1]): one_line(each.reason) or "it does not say the same"
        for batch, reply in _asked(state, ports, tier, due, Mistakes)
        for each in reply.errors
        if 0 < each.number <= len(batch)
    }
    passed = [line for line in due if _key(line) not in faults]
    labels = translation["labels"] | {line["original"]: line["text"] for line in passed if not line["id"]}
    piece = _with_words(state, {line["id"]: line["text"] for line in passed})
    piece["front_matter"] = in_front_matter(piece["front_matter"], labels)
    lengths = _too_long(after(state, {"piece": piece}))
    faults |= {_key(line): lengths[line["id"]] for line in passed if line["id"] in lengths}
    lines = [
        line if line["stage"] == "left" else _sent_back(line, faults[_key(line)])
        for line in translation["lines"]
        if line["stage"] == "left" or _key(line) in faults
    ]
    update: Update = {"piece": piece, "translation": {**translation, "labels": labels, "lines": lines}}
    if not needs_translating(after(state, update)):
        update |= _closed(after(state, update))
    return reported(
        f"Compared {counted(len(due), 'sentence')} with the original: {len(passed)} passed", update
    )


def _at(stage: str, state: AgencyState) -> list[DueLine]:
    return [line for line in state["translation"]["lines"] if line["stage"] == stage]


def _key(line: DueLine) -> tuple[str, str]:
    return line["id"], line["original"]


def _sent_back(line: DueLine, fault: str) -> DueLine:
    return {**line, "fault": fault, "stage": "translate" if line["tries"] < MOST_TRIES else "left"}


def _tidied(text: str, original: str) -> str:
    """With a plain space, "1. März" would start a list."""
    text = text.strip() if "\n" in original else " ".join(filter(None, map(str.strip, text.split("\n"))))
    return text if _ORDINAL.match(original) else _ORDINAL.sub("\\1\u00a0", text)


def _asked(
    state: AgencyState, ports: Ports, tier: Tier, lines: Sequence[DueLine], shape: type[S]
) -> Iterator[tuple[list[DueLine], S]]:
    """The lines in batches, each with its reply. One that no request can hold is not translated."""
    translation, is_judged = state["translation"], shape is Mistakes
    room = min(MOST_TOKENS, ports.model.room(tier)) - FIXED_TOKENS
    arounds = dict(zip(map(_key, lines), _surroundings(state, lines), strict=True))

    def reply_tokens(line: DueLine) -> int:
        by_words = words_to_tokens(count_words(line["original"]), state["brief"]["language"])
        return 20 if is_judged else max(by_words, 2 * estimate_tokens(line["original"])) + 12

    def size(line: DueLine) -> int:
        shown = line["original"] + line["text"] + line["fault"] + arounds[_key(line)]
        return 10 + estimate_tokens(shown) + reply_tokens(line) * 3 // 2

    fitting = (line for line in lines if is_judged or size(line) <= room)
    parts = list(batches(fitting, lambda line: {_key(line): size(line)}, room))
    requests = [
        prompts.request(
            "compare" if is_judged else "translate",
            tier,
            state,
            reply_tokens=60 + sum(map(reply_tokens, part)),
            schema=schema_of(shape),
            source=language_name(translation["language"]),
            lines=list(zip(part, _surroundings(state, part), strict=True)),
            terms={
                t: to for line in part for t, to in terms_in(line["original"], translation["terms"]).items()
            },
        )
        for part in parts
    ]
    return zip(parts, ports.model.ask_all(requests, lambda reply: parsed(shape, reply)), strict=True)


def _surroundings(state: AgencyState, lines: Sequence[DueLine]) -> list[str]:
    """For each line, what it is, and the words ahead of it where those are not among the lines."""
    places = {each.sentence["id"]: each for each in walk(state["piece"])}
    ids = {line["id"] for line in lines}

    def around(at: Located) -> str:
        if not at.block:
            most = CHARACTERS.get(at.field)
            return (at.field.replace("_", " ") or "heading") + f", at most {most} characters" * bool(most)
        own = at.block["sentences"]
        if not (index := own.index(at.sentence)):
            if at.section and "platform" in at.section:
                return f"new paragraph of a post of at most {limit_of(at.section, state['brief'])} characters"
            return {"table": "table header", "figure": "alt text"}.get(at.block["kind"], "new paragraph")
        return "" if own[index - 1]["id"] in ids else f"after “{one_line(own[index - 1]['text'])[-200:]}”"

    return [around(places[line["id"]]) if line["id"] else "label" for line in lines]


def _with_words(state: AgencyState, texts: dict[str, str]) -> Piece:
    """Not by `apply`: a faithful translation keeps the author, passages and ruling of its original."""
    piece, is_unspaced, before = deepcopy(state["piece"]), state["brief"]["language"] in ("ja", "zh"), ""
    for sentence, _, block, _ in walk(piece):
        if sentence["id"] in texts:
            sentence["text"] = texts[sentence["id"]]
            if (verdict := sentence["verdict"]) and verdict["by"] == "code":
                sentence["verdict"] = {**verdict, "by": "judge"}
            if not sentence.get("gap"):
                sentence.pop("gap", None)
                runs_on = block and sentence is not block["sentences"][0]
                if runs_on and is_unspaced and before.endswith(("。", "！", "？")):
                    sentence["gap"] = ""
        before = sentence["text"]
    return piece


def _too_long(state: AgencyState) -> dict[str, str]:
    """By id, the sentences of each field or post that is over its limit."""
    piece, found = with_ending(state), {}
    over = {section["id"]: characters_over(section, state["brief"]) for section in piece["sections"]}
    for sentence, section, block, field in walk(piece):
        if field in CHARACTERS and len(sentence["text"]) > CHARACTERS[field]:
            found[sentence["id"]] = f"it is over {CHARACTERS[field]} characters, so say it more briefly"
        elif section and block and (by := over[section["id"]]) > 0:
            found[sentence["id"]] = f"its post is {by} characters too long, so say it more briefly"
    return found


def _closed(state: AgencyState) -> Update:
    whole = with_ending(state)
    piece = within_limits(whole, state["brief"])
    kept = translatable(piece)
    cut = [
        f"“{sentence['text']}” is left out, since its post was over the platform's limit."
        for id_, sentence in translatable(whole).items()
        if id_ not in kept
    ]
    left = left_lines(after(state, {"piece": piece}))
    return {
        "stage": "drafting",
        "piece": piece,
        "translation": {**state["translation"], "lines": left},
        "caveats": [*state["caveats"], *cut],
        "ask": None if state["ask"] and state["ask"]["kind"] == "refresh" else state["ask"],
    }
