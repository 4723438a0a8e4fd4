"""Turns what the user asked for into a brief and a job, refusing what is wrong before any call."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import Any, TypedDict, get_args

from agency.briefs.client_file import Client, load_client
from agency.briefs.client_file import as_text as as_text
from agency.briefs.formats import load_format, load_platform
from agency.briefs.guides import load_voice
from agency.briefs.own_pages import already_covered, links_for
from agency.errors import InputError
from agency.models.lineup import choose_models, is_embedded, servers_of
from agency.models.prices import cost
from agency.runs.delivery import checked_out
from agency.runs.job import Job, Order
from agency.settings import Settings
from agency.sources.given import StrPath, located, read_stdin
from agents.brief import Brief, Citations, Depth, Format, Platform, Voice, traits
from agents.state import first_state
from agents.text.language import detect_language, language_code
from agents.text.varieties import variety_of
from agents.text.words import count_words

LEAST_WORDS, MOST_WORDS = 100, 40_000
MOST_POSTS = 31
LEAST_SECTION_WORDS = 30
MOST_SECTIONS = 40
MOST_KEYWORD_CHARACTERS = 100
MOST_TOPIC_CHARACTERS = 2_000
MOST_NOTES_WORDS = 1_000


class Options(TypedDict, total=False):
    """The options of `run`. None means the default."""

    sources: Sequence[StrPath] | StrPath | None
    web: bool | None
    words: int | None
    format: str | None
    language: str | None
    audience: str | None
    voice: Sequence[StrPath] | StrPath | None
    notes: str | None
    citations: str | None
    platforms: Sequence[str] | None
    posts: int | None
    model: str | None
    max_cost: float | None
    max_tokens: int | None
    strict: bool | None
    review: bool | None
    out: StrPath | None
    force: bool | None
    front_matter: bool | None
    client: StrPath | None
    sections: int | None
    depth: str | None
    keyword: str | None
    start: date | str | None
    only_sites: Sequence[str] | str | None
    skip_sites: Sequence[str] | str | None


class OptionError(InputError):
    """Names the option at fault, so that a batch can name its column."""

    def __init__(self, option: str, message: str) -> None:
        super().__init__(message)
        self.option = option


def take_order(topic: str, options: Options, settings: Settings) -> Order:
    if unknown := sorted(set(options) - set(Options.__annotations__)):
        raise TypeError(
            f"Unknown option {unknown[0]!r}. The options are {', '.join(Options.__annotations__)}."
        )
    with blaming("client"):
        client = load_client(name, settings) if (name := options.get("client")) else Client()
    with blaming("sources" if options.get("sources") else "client"):
        sources = located(options.get("sources") or client.sources)
    with blaming("model"):
        models = choose_models(settings, options.get("model"))
        servers = servers_of(models, settings)
    with blaming("voice" if options.get("voice") else "client"):
        voice, notices = load_voice(options.get("voice"), client, has_reader=not is_embedded(models["fast"]))
    brief = _brief(topic, options, client, voice, has_sources=bool(sources))
    notices += already_covered(brief, client)
    if brief["posts"] and options.get("words"):
        notices.append("--words is not used for social posts: each platform sets their length.")
    only_sites, skip_sites = (
        _sites("only_sites", options.get("only_sites")),
        _sites("skip_sites", options.get("skip_sites")),
    )
    if (only_sites or skip_sites) and not brief["web"]:
        notices.append("The web is not searched, so --only-site and --skip-site do nothing. Add --web.")
    with blaming("out"):
        out = checked_out(options.get("out"))
    job = Job(
        models=models,
        servers=servers,
        sources=[source for source in sources if source != "-"],
        notices=notices,
        client=client.name,
        client_file=client.path,
        only_sites=only_sites,
        skip_sites=skip_sites,
        out=out,
        folder=str(Path.cwd()),
        force=bool(options.get("force")),
        front_matter=bool(options.get("front_matter")),
        strict=bool(options.get("strict")),
        max_cost=options.get("max_cost"),
        max_tokens=options.get("max_tokens"),
    )
    check_budget(job, settings)
    return Order(
        first_state(brief, review=bool(options.get("review"))), job, read_stdin() if "-" in sources else None
    )


@contextmanager
def blaming(option: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise OptionError(option, str(error)) from error


def _brief(topic: str, options: Options, client: Client, voice: Voice, *, has_sources: bool) -> Brief:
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
    private = has_sources or (bool(notes or client.facts) and traits(shape["format"]).selling)
    web, typed = options.get("web"), options.get("language") or client.language
    language = known_language(typed)
    keyword = " ".join(as_text(options.get("keyword") or "").split())
    if len(keyword) > MOST_KEYWORD_CHARACTERS:
        raise OptionError(
            "keyword", f"--keyword is one search phrase, of up to {MOST_KEYWORD_CHARACTERS} characters."
        )
    return {
        **shape,
        "topic": topic,
        "language": language,
        "variety": variety_of(language or detect_language(topic), typed, topic),
        "audience": as_text(options.get("audience") or client.audience),
        "voice": voice,
        "notes": notes,
        "depth": _choice("depth", options.get("depth"), Depth) or "standard",
        "numbering": "document",
        "web": (bool(options.get("only_sites")) or not private) if web is None else web,
        "keyword": keyword,
        "call_to_action": client.call_to_action,
        "facts": client.facts,
        "links": links_for(f"{topic} {keyword}", client),
    }


class Shape(TypedDict):
    """The part of a brief that goes with its format."""

    format: Format
    words: int
    sections: int
    citations: Citations
    platforms: list[Platform]
    posts: int
    start: str


def in_format(
    brief: Brief,
    format: str,
    *,
    platforms: Sequence[str] | None = None,
    posts: int | None = None,
    start: date | str | None = None,
) -> Brief:
    """The same brief for a piece in another format, less whichever arguments that format has no use for."""
    form = load_format(format)
    options = Options(format=format, start=start if "date" in form["fields"] else None)
    if traits(form).posts:
        options |= Options(posts=posts, platforms=None if traits(form).chained else platforms)
    keyword = brief["keyword"] if "search_title" in form["fields"] else ""
    return {**brief, **_shape(options), "keyword": keyword, "web": False, "numbering": "document"}


def _shape(options: Options) -> Shape:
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
    posts = (
        _within("posts", options.get("posts"), 6 if kind.chained else 7, 1, MOST_POSTS) if platforms else 0
    )
    words = _within("words", options.get("words"), form["words"], LEAST_WORDS, MOST_WORDS)
    most = min(MOST_SECTIONS, words // LEAST_SECTION_WORDS)
    sections = options.get("sections")
    return {
        "format": {**form, "plan": form["plan"] and posts != 1},
        "words": words,
        "sections": 0 if sections is None else _within("sections", sections, 0, 1, most),
        "citations": _choice("citations", options.get("citations"), Citations) or form["citations"],
        "platforms": platforms,
        "posts": posts,
        "start": _day(options.get("start"), form),
    }


def _day(start: date | str | None, form: Format) -> str:
    if not start:
        return ""
    if "date" not in form["fields"]:
        raise OptionError("start", f"--start dates posts, and goes with --format social, not {form['name']}.")
    # 03/04/2027 is one day in London and another in Boston, so the year must come first.
    parts = re.fullmatch(r"([12]\d{3})[-/.](\d\d?)[-/.](\d\d?)(?:[T ][\d:.+Z-]+)?", str(start).strip())
    with suppress(ValueError):
        if parts:
            return date(int(parts[1]), int(parts[2]), int(parts[3])).isoformat()
    raise OptionError(
        "start", f"--start must be a day with the year first, such as 2027-03-01, not {start!r}."
    )


def _sites(option: str, given: Sequence[str] | str | None) -> list[str]:
    sites = [given] if isinstance(given, str) else list(given or ())
    for site in sites:
        from agency.sources.web import site_of

        with blaming(option):
            site_of(site)
    return sites


def _within(option: str, value: int | None, default: int, least: int, most: int) -> int:
    number = default if value is None else value
    if type(number) is not int or not least <= number <= most:
        raise OptionError(
            option, f"--{option} must be a whole number from {least} to {most:,}, not {number!r}."
        )
    return number


def known_language(name: str) -> str:
    if name and (code := language_code(name)) is None:
        raise OptionError(
            "language", f"The language {name!r} is not known. Give its name or code, such as German or de."
        )
    return code if name and code else ""


def _choice(option: str, typed: str | None, choices: Any) -> Any:
    *others, last = get_args(choices)
    if typed and typed.lower() not in get_args(choices):
        raise OptionError(option, f"--{option} must be {', '.join(others)} or {last}, not {typed!r}.")
    return typed and typed.lower()


def check_budget(job: Job, settings: Settings) -> None:
    for option, value in (("max_cost", job.max_cost), ("max_tokens", job.max_tokens)):
        if value is not None and not (isinstance(value, int | float) and 0 <= value < float("inf")):
            raise OptionError(option, f"--{option.replace('_', '-')} must be zero or more, not {value!r}.")
    unpriced = [model for model in job.models.values() if cost(model, 1, 1, settings) is None]
    if job.max_cost is not None and unpriced:
        raise OptionError(
            "max_cost",
            f"The price of {unpriced[0]} is unknown, so --max-cost cannot hold. "
            "State it in AGENCY_PRICES, or use --max-tokens.",
        )


MOST_WORDS_A_MESSAGE = 1_000


def checked_message(text: str) -> str:
    if count_words(text) > MOST_WORDS_A_MESSAGE:
        raise InputError(
            f"That is over {MOST_WORDS_A_MESSAGE:,} words. Say it in parts, or edit the file itself."
        )
    return as_text(text)
