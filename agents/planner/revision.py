"""The Planner turns requests and comments into changes to the parts concerned, and no others."""

from collections.abc import Callable, Sequence

from agents.asks import Comment, Rewrite, noted
from agents.brief import traits
from agents.instructions import required_sentences
from agents.outline import words_a_call
from agents.piece.apply import apply
from agents.piece.edits import Remove
from agents.piece.markdown import blocks_markdown, headings, unmarked
from agents.piece.types import Piece
from agents.piece.walk import blocks_in, cited, length, numbered, paragraphs, sentences_in, words_in_blocks
from agents.planner.changes import QUOTED, Refused, made, note_of, queued
from agents.planner.requests import Changes, UserRequest, ask_for_changes, removed_near
from agents.ports import Ports
from agents.retrieval import search
from agents.state import AgencyState, Chapter, Update, after, new_chapter, reported
from agents.text.likeness import share_in
from agents.text.words import count_words, counted, estimate_tokens

COMMENTS_A_CALL, COMMENT_TOKENS = 6, 1500
LEAST_PIECE, MOST_PIECE = 30, 40_000
# Text moves before it is rewritten, and additions go in while their neighbours are still there.
ORDER = {"move": 0, "add_after": 1, "picture": 1, "remove": 2}
NOTHING_PLANNED = "The Planner found nothing to change for that. Name the section with --section."
Planner = Callable[[AgencyState, Ports, Sequence[UserRequest]], Changes]


def plan_changes(state: AgencyState, ports: Ports, planner: Planner = ask_for_changes) -> Update:
    """Comments go first, a few at a time. A typed request goes last, and alone."""
    ask = state["ask"]
    assert ask
    requests = _open_comments(state) or [UserRequest(ask["text"], ask["sections"])]
    plan = planner(state, ports, requests)
    update = _carried_out(state, ports, plan, requests)
    ask = update.get("ask") or ask
    comments = list(state["comments"])
    for number, request in enumerate(requests, 1):
        if request.comment is not None:
            comments[request.comment] = _dealt_with(
                comments[request.comment], request, number in plan.questions
            )
    if is_typed := requests[0].comment is None:
        done, refusals = requests[0].done + ["new wording"] * bool(ask.get("rewrites")), requests[0].refusals
        update["caveats"] = [*state["caveats"], *(refusals or [NOTHING_PLANNED] * (not done))]
        if state["chapters"]:
            update["direction"] = [*state["direction"], ask["text"]]
        summary = f"Planned the change: {', '.join(done) or 'none'}"
    else:
        summary = f"Read {counted(len(requests), 'comment')}"
    if not is_typed and (ask["text"] or any(comment["status"] == "open" for comment in comments)):
        update["ask"] = ask
    else:
        update["ask"] = {**ask, "kind": "rewrite"} if ask.get("rewrites") else None
    return reported(summary, {**update, "comments": comments})


def _open_comments(state: AgencyState) -> list[UserRequest]:
    requests, room = list[UserRequest](), COMMENT_TOKENS
    for index, comment in enumerate(state["comments"]):
        if comment["status"] == "open" and room > 0 and len(requests) < COMMENTS_A_CALL:
            sections, numbers = _anchored(state["piece"], comment)
            requests.append(UserRequest(comment["text"], sections, comment["anchor"], numbers, index))
            room -= estimate_tokens(comment["text"])
    return requests


def _anchored(piece: Piece, comment: Comment) -> tuple[list[int], list[int]]:
    """The number of its section, and of the paragraphs there that it is about."""
    for number, section in numbered(piece).items():
        if comment["block"] in (block["id"] for block in section["blocks"]):
            if comment["anchor"] and comment["anchor"] in headings(piece)[section["id"]]:
                return [number], []
            return [number], [
                place
                for place, blocks in enumerate(paragraphs(section["blocks"]), 1)
                if comment["block"] in (block["id"] for block in blocks)
                or share_in(blocks_markdown(blocks, unmarked), comment["anchor"]) >= QUOTED
            ]
    return [], []


def _dealt_with(comment: Comment, request: UserRequest, is_question: bool) -> Comment:
    if is_question:
        return {**comment, "status": "question"}
    done = ", ".join(request.done)
    outcome = " ".join([*([f"{done[0].upper()}{done[1:]}."] if done else []), *request.refusals])
    return noted(comment, outcome, is_done=bool(done))


def _carried_out(state: AgencyState, ports: Ports, plan: Changes, requests: Sequence[UserRequest]) -> Update:
    """Also notes in each request what was done about it."""
    seen = state["piece"]
    # What is about the whole piece answers the first request that no change does.
    answered = {*plan.questions, *(change.request for change in plan.changes)}
    asker = next((each for n, each in enumerate(requests, 1) if n not in answered), requests[0])
    # A request to move or remove text states no fact, and holds for nothing that is written later.
    lasting = {
        change.request for change in plan.changes if change.action not in ("move", "remove", "picture")
    }
    said = [
        each.text for n, each in enumerate(requests, 1) if n in lasting or (each is asker and plan.throughout)
    ]
    wanted = [cut for n, cut in enumerate(removed_near(seen, requests), 1) if n in plan.wanted_again]
    update: Update = {
        "instructions": [*(each for each in state["instructions"] if each not in said), *said],
        "piece": {**seen, "cuts": [cut for cut in seen["cuts"] if cut not in wanted]},
        "withheld": [span for n, span in enumerate(state["withheld"], 1) if n not in plan.released],
    }
    # The last addition first, so that two after one section keep their order.
    added = [change for change in reversed(plan.changes) if change.action == "add_after"]
    rest = [change for change in plan.changes if change.action != "add_after"]
    for change in sorted([*added, *rest], key=lambda change: ORDER.get(change.action, len(ORDER))):
        request = requests[change.request - 1]
        try:
            changed, done = made(after(state, update), ports, seen, change, request)
        except Refused as refusal:
            request.refusals.append(str(refusal))
        else:
            update |= changed
            request.done += filter(None, [done])
    for whole in (_set_citations, _set_call_to_action, _rewrite_throughout):
        update |= whole(after(state, update), ports, plan, asker)
    places = {section["id"]: at for at, section in enumerate(update["piece"]["sections"])}
    chapters: list[Chapter] = [
        {**chapter, "sections": ids}
        for chapter in update.get("chapters", state["chapters"])
        if (ids := [id_ for id_ in chapter["sections"] if id_ in places])
    ]
    update["chapters"] = sorted(chapters, key=lambda chapter: places[chapter["sections"][0]])
    return {**update, "stage": "drafting"} if any(request.done for request in requests) else update


def _set_citations(state: AgencyState, ports: Ports, plan: Changes, request: UserRequest) -> Update:
    if not plan.citations or plan.citations == state["brief"]["citations"]:
        return {}
    request.done.append(f"set the citations to {plan.citations}")
    return {"brief": {**state["brief"], "citations": plan.citations}}


def _set_call_to_action(state: AgencyState, ports: Ports, plan: Changes, request: UserRequest) -> Update:
    """The step that finishes a piece puts it in wherever the format has one."""
    brief, piece, is_wanted = state["brief"], state["piece"], plan.call_to_action == "restore"
    if not (plan.call_to_action and brief["call_to_action"]):
        return {}
    request.done.append(f"{'restored' if is_wanted else 'dropped'} the call to action")
    theirs = (s for s in sentences_in(blocks_in(piece["sections"])) if s["author"] == "client")
    gone = [
        Remove(s["id"]) for s in theirs if not any(share_in(s["text"], x) >= QUOTED for x in _required(state))
    ]
    return {
        "brief": {**brief, "format": {**brief["format"], "call_to_action": is_wanted}},
        "piece": piece if is_wanted else apply(piece, gone, by="user"),
    }


def _required(state: AgencyState) -> list[str]:
    return [line for line in required_sentences(state) if line not in state["brief"]["call_to_action"]]


def _rewrite_throughout(state: AgencyState, ports: Ports, plan: Changes, request: UserRequest) -> Update:
    piece, update, scale = state["piece"], Update(), 0.0
    blocks = [
        block
        for section in piece["sections"]
        if "platform" in section or not traits(state["brief"]["format"]).posts
        for block in section["blocks"]
        if any(sentence["author"] in ("model", "imported") for sentence in block["sentences"])
    ]
    if LEAST_PIECE <= plan.length <= MOST_PIECE and not traits(state["brief"]["format"]).posts:
        words = max(1, words_in_blocks(blocks))
        planned = sum(section["plan"]["words"] for section in piece["sections"] if "plan" in section)
        scale = max(1, plan.length - (length(piece) - words) - planned) / words
        update = {"brief": {**state["brief"], "words": plan.length}, "target": plan.length}
        request.done.append(f"set the length to {plan.length:,} words")
        if not state["chapters"] and plan.length <= words_a_call(state):
            update["chapters"] = [_to_fit(state, ports, plan.length)]
    if not (plan.throughout.strip() or (scale and abs(scale - 1) > 0.05)):
        return update
    how = (
        "Shorten it, and keep what matters most." if scale < 1 else "Lengthen it with more from the evidence."
    )
    note = note_of(request, " ".join(filter(None, [plan.throughout, how if scale else ""])))
    ids = [block["id"] for block in blocks]
    return update | queued(
        state, Rewrite(blocks=ids, note=note, search="", scale=scale, comment=request.comment)
    )


def _to_fit(state: AgencyState, ports: Ports, words: int) -> Chapter:
    """The Editor makes up what the rewrites miss of the length."""
    piece = state["piece"]
    found = ports.library.keep(search(state, ports, [state["subject"]])) if state["glance"] else []
    chapter = new_chapter([s["id"] for s in piece["sections"]], words - count_words(piece["title"]["text"]))
    return {**chapter, "stage": "fit", "evidence": list(dict.fromkeys([*found, *cited(piece)]))}
