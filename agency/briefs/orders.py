"""Turns what the user asked for into a brief and a job, refusing what is wrong before any call."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields
from datetime import date
from pathlib import Path
from typing import Any, TypedDict, Unpack

from agency.briefs.client_file import Client, load_client
from agency.briefs.formats import load_format, load_platform
from agency.briefs.guides import load_voice
from agency.briefs.own_pages import own_links, pages_for
from agency.errors import InputError
from agency.models.lineup import choose_models, is_embedded, servers_of
from agency.options import OPTIONS, OptionError, Options, as_text, blaming, checked, within
from agency.runs.delivery import checked_out, template_for
from agency.runs.job import Job, Order
from agency.runs.readiness import check_budget
from agency.settings import Settings
from agency.sources.given import located, read_stdin
from agents.brief import Brief, Citations, Format, Platform, Voice, traits
from agents.state import first_state
from agents.text.language import detect_language, language_code
from agents.text.varieties import variety_of
from agents.text.words import count_words

LEAST_SECTION_WORDS = 30
MOST_KEYWORD_CHARACTERS = 100
MOST_TOPIC_CHARACTERS = 2_000
MOST_NOTES_WORDS = 1_000
MOST_WORDS_A_MESSAGE = 1_000


def take_order(topic: str, given: Options, settings: Settings) -> Order:
    options = checked(given)
    with blaming("client"):
        client = load_client(name, settings) if (name := options.get("client")) else Client()
    with blaming("model"):
        models = choose_models(settings, options.get("model"))
        servers = servers_of(models, settings)
    with blaming("voice" if options.get("voice") else "client"):
        voice, notices = load_voice(options.get("voice"), client, has_reader=not is_embedded(models["fast"]))
    with blaming("sources" if options.get("sources") else "client"):
        options |= {
            key: value for key, value in vars(client).items() if key in OPTIONS and not options.get(key)
        }
        sources = located(options["sources"])
    brief = _brief(topic, options, client, voice)
    if brief["posts"] and options.get("words"):
        notices.append("--words is not used for social posts: each platform sets their length.")
    sites = [(name, site) for name in ("only_sites", "skip_sites") for site in options.get(name, ())]
    for name, site in sites:
        from agency.sources.web.sites import site_of

        with blaming(name):
            site_of(site)
    if sites and not brief["web"]:
        notices.append("The web is not searched, so --only-site and --skip-site do nothing. Add --web.")
    with blaming("out"):
        out = checked_out(options.get("out"))
    template_for(Path(out or ""), client.template)
    # A field of the job gets the option of the same name.
    values: dict[str, Any] = {each.name: options[each.name] for each in fields(Job) if each.name in options}
    values.update(sources=[source for source in sources if source != "-"], client=client.name, out=out)
    values.update(template=client.template)
    job = Job(models, servers, notices=notices, client_file=client.path, folder=str(Path.cwd()), **values)
    check_budget(job, settings)
    return Order(
        first_state(brief, review=bool(options.get("review"))), job, read_stdin() if "-" in sources else None
    )


def _brief(topic: str, options: Mapping[str, Any], client: Client, voice: Voice) -> Brief:
    topic, notes = as_text(topic or ""), as_text(options.get("notes") or "")
    if not topic:
        raise OptionError(
            "topic", 'The topic is empty. Say what to write about: agency run "How bees navigate"'
        )
    if len(topic) > MOST_TOPIC_CHARACTERS:
        raise OptionError(
            "topic", f"The topic is over {MOST_TOPIC_CHARACTERS:,} characters. Move the detail to --notes."
        )
    if count_words(notes) > MOST_NOTES_WORDS:
        raise OptionError(
            "notes", f"The notes are over {MOST_NOTES_WORDS:,} words. Give them as a file with --source."
        )
    shape = _shape(options)
    # Marketing notes are private documents, and the product in them may not be public yet.
    private = bool(options["sources"]) or (bool(notes or client.facts) and traits(shape["format"]).selling)
    web, typed = options.get("web"), options["language"]
    language = known_language(typed)
    spoken = language or detect_language(topic)
    variety = variety_of(spoken, typed, topic)
    keyword = " ".join(as_text(options.get("keyword") or "").split())
    if len(keyword) > MOST_KEYWORD_CHARACTERS:
        raise OptionError(
            "keyword", f"--keyword is one search phrase, of up to {MOST_KEYWORD_CHARACTERS} characters."
        )
    return {
        **shape,
        "topic": topic,
        "language": language,
        "variety": variety,
        "audience": as_text(options["audience"]),
        "voice": voice,
        "notes": notes,
        "depth": options.get("depth") or "standard",
        "web": (bool(options.get("only_sites")) or not private) if web is None else web,
        "keyword": keyword,
        "call_to_action": client.call_to_action,
        "required": client.required_for(variety or spoken),
        "facts": client.facts,
        "links": own_links(client),
        "pages": pages_for(f"{topic} {keyword}", client),
    }


class FormatOptions(TypedDict):
    """The part of a brief that goes with its format."""

    format: Format
    words: int
    sections: int
    citations: Citations
    platforms: list[Platform]
    posts: int
    start: str


def in_format(brief: Brief, name: str, /, **given: Unpack[Options]) -> Brief:
    """The same brief for a piece in another format, less whichever options that format has no use for."""
    form = load_format(name)
    posts, chained = traits(form).posts, traits(form).chained
    uses = {"start": "date" in form["fields"], "posts": posts, "platforms": posts and not chained}
    options = {"format": name} | {option: value for option, value in given.items() if uses[option]}
    keyword = brief["keyword"] if "search_title" in form["fields"] else ""
    return {**brief, **_shape(checked(options)), "keyword": keyword, "web": False}


def _shape(options: Mapping[str, Any]) -> FormatOptions:
    social = options.get("platforms") or options.get("posts") is not None
    with blaming("format"):
        form = load_format(options.get("format") or ("social" if social else "article"))
    kind = traits(form)
    if social and not kind.posts:
        raise OptionError("format", f"--platform and --posts go with --format social, not {form['name']}.")
    if kind.posts and options.get("sections") is not None:
        raise OptionError("sections", f"--sections does not go with {form['name']}. Use --posts.")
    with blaming("platforms"):
        names = options.get("platforms") or (["x"] if kind.chained else ["linkedin", "x"])
        platforms = [load_platform(name) for name in names] if kind.posts else []
    if kind.chained and len(platforms) > 1:
        raise OptionError("platforms", "A thread is posted on one platform. Give --platform once.")
    posts = options.get("posts", 6 if kind.chained else 7) if platforms else 0
    words = options.get("words") or checked({"words": form["words"]})["words"]
    if sections := options.get("sections", 0):
        within("sections", sections, 1, words // LEAST_SECTION_WORDS)
    return {
        "format": {**form, "plan": form["plan"] and posts != 1},
        "words": words,
        "sections": sections,
        "citations": options.get("citations") or form["citations"],
        "platforms": platforms,
        "posts": posts,
        "start": _day(options.get("start"), form),
    }


def _day(start: date | str | None, form: Format) -> str:
    if not start:
        return ""
    if "date" not in form["fields"]:
        raise OptionError("start", f"--start dates posts, and goes with --format social, not {form['name']}.")
    return day_of(start).isoformat()


def day_of(start: date | str) -> date:
    # 03/04/2027 is one day in London and another in Boston, so the year must come first.
    parts = re.fullmatch(r"([12]\d{3})[-/.](\d\d?)[-/.](\d\d?)(?:[T ][\d:.+Z-]+)?", str(start).strip())
    with suppress(ValueError):
        if parts:
            return date(int(parts[1]), int(parts[2]), int(parts[3]))
    raise OptionError("start", f"--start needs a day with the year first, as in 2027-03-01, not {start!r}.")


def known_language(name: str) -> str:
    if name and (code := language_code(name)) is None:
        raise OptionError(
            "language", f"The language {name!r} is not known. Give its name or code, such as German or de."
        )
    return code if name and code else ""


def checked_message(text: str) -> str:
    if count_words(text) > MOST_WORDS_A_MESSAGE:
        raise InputError(
            f"That is over {MOST_WORDS_A_MESSAGE:,} words. Say it in parts, or edit the file itself."
        )
    return as_text(text)
