"""Turns what the user asked for into a brief and a job, refusing what is wrong before any call."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypedDict, cast, get_args

from agency.briefs.formats import load_format, load_platform
from agency.briefs.guides import load_voice
from agency.errors import InputError
from agency.models.lineup import choose_models, servers_of
from agency.models.prices import cost
from agency.runs.delivery import checked_out
from agency.runs.job import Job, Order
from agency.settings import Settings
from agency.sources.given import StrPath, located, read_stdin
from agents.brief import Brief, Citations, Format, Voice, traits
from agents.state import first_state
from agents.text.language import detect_language, language_code
from agents.text.varieties import variety_of
from agents.text.words import count_words

LEAST_WORDS, MOST_WORDS = 100, 40_000
MOST_POSTS = 31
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
    voice: StrPath | None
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
    with blaming("sources"):
        sources = located(options.get("sources"))
    with blaming("voice"):
        path = options.get("voice")
        voice, notices = load_voice(Path(path).expanduser()) if path else (Voice(guide="", banned=[]), [])
    brief = _brief(topic, options, voice, has_sources=bool(sources))
    if brief["posts"] and options.get("words"):
        notices.append("--words is not used for social posts: each platform sets their length.")
    with blaming("model"):
        models = choose_models(settings, options.get("model"))
        servers = servers_of(models, settings)
    with blaming("out"):
        out = checked_out(options.get("out"))
    job = Job(
        models=models,
        servers=servers,
        sources=[source for source in sources if source != "-"],
        notices=notices,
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


def _brief(topic: str, options: Options, voice: Voice, *, has_sources: bool) -> Brief:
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
    social = options.get("platforms") or options.get("posts") is not None
    with blaming("format"):
        form = load_format(options.get("format") or ("social" if social else "article"))
    if social and not traits(form).posts:
        raise OptionError("format", f"--platform and --posts go with --format social, not {form['name']}.")
    with blaming("platforms"):
        names = (options.get("platforms") or ["linkedin", "x"]) if traits(form).posts else []
        platforms = [load_platform(name) for name in names]
    # Marketing notes are private documents, and the product in them may not be public yet.
    private = has_sources or (bool(notes) and traits(form).selling)
    web, typed = options.get("web"), options.get("language") or ""
    language = _language(typed)
    return {
        "topic": topic,
        "words": _within("words", options.get("words"), form["words"], LEAST_WORDS, MOST_WORDS),
        "format": form,
        "language": language,
        "variety": variety_of(language or detect_language(topic), typed, topic),
        "audience": as_text(options.get("audience") or ""),
        "voice": voice,
        "notes": notes,
        "citations": _citations(options.get("citations"), form),
        "platforms": platforms,
        "posts": _within("posts", options.get("posts"), 7, 1, MOST_POSTS) if platforms else 0,
        "sections": 0,
        "depth": "standard",
        "numbering": "document",
        "web": not private if web is None else web,
    }


def as_text(text: str) -> str:
    """The text as typed, less what no store or terminal can hold."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f]", "", text.encode(errors="replace").decode()).strip()


def _within(option: str, value: int | None, default: int, least: int, most: int) -> int:
    number = default if value is None else value
    if type(number) is not int or not least <= number <= most:
        raise OptionError(
            option, f"--{option} must be a whole number from {least} to {most:,}, not {number!r}."
        )
    return number


def _language(name: str) -> str:
    if name and (code := language_code(name)) is None:
        raise OptionError(
            "language", f"The language {name!r} is not known. Give its name or code, such as German or de."
        )
    return code if name and code else ""


def _citations(style: str | None, form: Format) -> Citations:
    if style and style.lower() not in get_args(Citations):
        raise OptionError("citations", f"--citations must be numbered, links or none, not {style!r}.")
    return cast(Citations, style.lower()) if style else form["citations"]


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
