"""The Planner's first step: the language, the subject and the tier of a brief."""

from agents import prompts
from agents.ports import Ports
from agents.prompts.schemas import Scope, parsed, schema_of
from agents.retrieval import main_language, search, subject_of
from agents.state import AgencyState, Update, reported
from agents.text.language import detect_language, language_code, language_name
from agents.text.varieties import full_name
from agents.text.words import counted, one_line, terms


def size_up(state: AgencyState, ports: Ports) -> Update:
    brief = state["brief"]
    language = brief["language"] or detect_language(f"{brief['topic']}\n{brief['notes']}")
    is_plain = _is_plain(state, ports)
    if is_plain or not ports.has_judge:
        scope = Scope(
            language=main_language(ports) if is_plain else language,
            subject="",
            web_queries=[],
            rating="routine",
            reason="not rated",
        )
    else:
        scope = _ask_scope(state, ports)
    language = brief["language"] or language_code(scope.language) or language
    variety = brief["variety"] if brief["variety"].startswith(language) else ""
    expert = ports.model.name("expert")
    update: Update = {
        "brief": {**brief, "language": language, "variety": variety},
        "stage": "surveying",
        "tier": "expert" if expert and scope.rating == "complex" else "strong",
        "subject": _subject(brief["topic"], scope, main_language(ports) or language),
        "web_queries": [one_line(query) for query in scope.web_queries if query.strip()][:3],
    }
    size = counted(brief["posts"], "post") if brief["posts"] else counted(brief["words"], "word")
    summary = f"Read the brief: {size} in {full_name(language, variety)}"
    if banned := brief["voice"]["banned"]:
        summary += f", without {', '.join(f'“{phrase}”' for phrase in banned)}"
    if expert:
        writer = ports.model.name(update["tier"])
        summary += f". Rated {scope.rating}, so {writer} writes it: {one_line(scope.reason)}"
    return reported(summary, update)


def _is_plain(state: AgencyState, ports: Ports) -> bool:
    """Whether no call is needed: the topic is surely in the language of a few named sources."""
    brief, of_sources = state["brief"], main_language(ports)
    other = "de" if of_sources == "en" else "en"
    is_sure = detect_language(brief["topic"], of_sources) == of_sources and (
        detect_language(brief["topic"], other) == of_sources or _is_in_the_sources(state, ports)
    )
    return (
        bool(of_sources)
        and is_sure
        and not brief["web"]
        and not ports.model.name("expert")
        and len(ports.library.named()) <= 30
    )


def _is_in_the_sources(state: AgencyState, ports: Ports) -> bool:
    found = search(state, ports, [state["brief"]["topic"]])
    used = set(terms(" ".join(passage.text for passage in found), main_language(ports)))
    return used.issuperset(terms(state["brief"]["topic"], main_language(ports)))


def _subject(topic: str, scope: Scope, of_sources: str) -> str:
    """A topic is too short for code to tell its language, so the model's word on that is taken."""
    is_translated = language_code(scope.language) not in (None, of_sources)
    keywords = one_line(scope.subject)
    return keywords if is_translated and keywords else subject_of(topic, keywords, of_sources)


def _ask_scope(state: AgencyState, ports: Ports) -> Scope:
    of_sources = main_language(ports) or state["brief"]["language"]
    request = prompts.request(
        "scope",
        "fast",
        state,
        reply_tokens=150,
        schema=schema_of(Scope),
        source_language=of_sources and language_name(of_sources),
    )
    return ports.model.ask(request, lambda reply: parsed(Scope, reply))
