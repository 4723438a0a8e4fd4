"""Turning a client's repeated corrections into rules in its file."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace

from agency.briefs.client_file import Client, load_client, owner_of, save_client
from agency.crashpoints import crash_point
from agency.errors import InputError
from agency.models.lineup import choose_models, is_embedded, require_ready
from agency.revisions.corrections import corrections_for
from agency.runs.calls import threadless
from agency.runs.session import Session, open_session
from agency.runs.watching import Stop, Watcher
from agency.sources.given import StrPath
from agents.corrections import Correction
from agents.excerpts import first_words
from agents.planner.learning import LEAST_PIECES, LearnedRule, propose_rules
from agents.text.likeness import likeness

SAME_RULE = 0.75
KNOWN_SHOWN = 15


def learn(
    client: StrPath,
    *,
    yes: bool = False,
    decide: Callable[[LearnedRule], bool | None] | None = None,
    model: str | None = None,
    watcher: Watcher | None = None,
    stop: Stop | None = None,
) -> list[LearnedRule]:
    """The rules that the client's corrections show. None is saved without `yes` or `decide`.

    `decide` returns True to accept a rule, False to refuse it for good, and None to leave it for later.
    """
    with open_session(watcher, stop) as session:
        settings = session.settings
        proposed = _proposed(session, load_client(client, settings), choose_models(settings, model))
    rules = []
    for rule in proposed:
        if _is_decided(rule, load_client(client, settings)):
            continue
        answer = yes or (decide(rule) if decide else None)
        if answer is not None:
            old = load_client(client, settings)
            save_client(_with(rule, old) if answer else replace(old, refused=[*old.refused, rule.text]), old)
            crash_point("after-rule")
        rules.append(rule if answer is None else replace(rule, status="accepted" if answer else "refused"))
    return rules


def _proposed(session: Session, client: Client, models: dict[str, str]) -> list[LearnedRule]:
    if is_embedded(models["strong"]):
        raise InputError("Learning from corrections needs a hosted model. Set GROQ_API_KEY, or give --model.")
    corrections = corrections_for(session, client.path)
    if len({each.thread for each in corrections}) < LEAST_PIECES:
        session.watcher.note("A rule needs corrections in two pieces. Edit them, then run agency revise.")
        return []
    require_ready({"strong": models["strong"]}, session.settings)
    with threadless(session, models, owner_of(client.path)) as model:
        rules, read = propose_rules(model, corrections, _known(session, client, corrections))
    if read < len(corrections):
        session.watcher.warn(f"One request held {read} of the {len(corrections)} newest corrections.")
    return rules


def _known(session: Session, client: Client, corrections: Sequence[Correction]) -> list[str]:
    """As it stood when these corrections were first read, so that a decision calls for no new request."""
    journal, owner = session.store.ledger.journal, owner_of(client.path)
    key = f"known {hashlib.sha256(ascii(corrections).encode()).hexdigest()[:32]}"
    if entry := journal.latest(owner, key):
        return list(entry.body)
    lists = (client.refused, client.habits, client.facts, client.required)
    known = [first_words(line, 25) for lines in lists for line in lines[-KNOWN_SHOWN:]]
    journal.add(owner, key, 0, 0, known)
    return known


def _is_decided(rule: LearnedRule, client: Client) -> bool:
    """Also a rule that would undo one of the file's."""
    if not rule.avoid:
        saved = {"habit": client.habits, "fact": client.facts}.get(rule.kind, [])
        lines = [*client.refused, *client.required, *saved]
        return any(likeness(rule.text, line) >= SAME_RULE for line in lines)
    avoid, bans = rule.avoid.casefold(), {phrase.casefold() for phrase in (*client.banned, *client.say)}
    is_refused = any(line.casefold().endswith(f"“{avoid}”") for line in client.refused)
    return is_refused or rule.avoid in client.say.values() or bool({avoid, rule.wanted.casefold()} & bans)


def _with(rule: LearnedRule, client: Client) -> Client:
    match rule.kind:
        case "term":
            return replace(client, say={**client.say, rule.avoid: rule.wanted})
        case "ban":
            return replace(client, banned=[*client.banned, rule.avoid])
        case "habit":
            return replace(client, habits=[*client.habits, rule.text])
        case "fact":
            return replace(client, facts=[*client.facts, rule.text])
        case "required":
            return replace(client, required=[*client.required, rule.text])
