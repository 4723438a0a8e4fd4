"""init."""

import getpass
import sys

from agency.cli.terminal import is_interactive, printable, say, warn, wrapped
from agency.errors import InputError, ModelError
from agency.settings import Settings, save

KEYS_PAGE = "https://console.groq.com/keys"
BY_HAND = f"""\
There is no terminal to ask questions in. Set these in the environment, or in {{path}}:
  GROQ_API_KEY=gsk_...             a free key, from {KEYS_PAGE}
  AGENCY_CONTACT=you@example.com   a way for Wikipedia to reach you
  AGENCY_WEB_SEARCH=tavily         only if you want the wider web searched, by Tavily
Then check them with: agency doctor"""


def init() -> None:
    """Set up a Groq key and web search."""
    settings = Settings.load()
    path = settings.home / ".env"
    if not is_interactive():
        raise InputError(BY_HAND.format(path=path))
    try:
        answers = _key(settings) | _contact(settings) | _wider_web(settings)
    except (EOFError, KeyboardInterrupt):
        say("\nNothing was changed.")
        raise SystemExit(130) from None
    save(path, answers)
    say(f"\nYour settings are in {path}", "bold green")
    settings = Settings.load()
    for name, value in answers.items():
        if settings.get(name) != value:
            warn(f"{name} is also set in {settings.origin(name)}, which comes first. Remove it there.")
    if not settings.get("GROQ_API_KEY"):
        say("With no key, a small embedded model writes, at preview quality.")
    say('Try: agency run "How honeybees find their way" --words 500')


def _key(settings: Settings) -> dict[str, str]:
    from agency.api.keys import try_groq_key

    _explain(f"Groq's models do the writing. A key is free, with no card: {KEYS_PAGE}")
    otherwise = "keeps the one you have" if settings.get("GROQ_API_KEY") else "skips"
    while typed := getpass.getpass(f"Groq key (hidden; Enter {otherwise}): ").strip():
        key = typed.removeprefix("export ").removeprefix("GROQ_API_KEY=").strip("\"'“”‘’ ") or typed
        try:
            try_groq_key(key, settings)
            say("The key works.", "green")
        except InputError as error:
            say(f"{error} Copy it again from {KEYS_PAGE}", "red")
            continue
        except ModelError as error:
            warn(f"The key is kept, but could not be tried. {error} Try it later with: agency doctor")
        return {"GROQ_API_KEY": key}
    return {}


def _contact(settings: Settings) -> dict[str, str]:
    _explain("\nWikipedia allows more requests if it can reach you. Sites that are read see this too.")
    now = settings.get("AGENCY_CONTACT")
    while typed := _ask(f"Contact, an e-mail or web address (Enter {f'keeps {now}' if now else 'skips'}): "):
        if typed.isascii() and "." in typed:
            return {"AGENCY_CONTACT": typed}
        say("Give an address such as you@example.com or https://example.com.", "red")
    return {}


def _wider_web(settings: Settings) -> dict[str, str]:
    if settings.get("TAVILY_API_KEY"):
        _explain("\nThe wider web is searched already, with your TAVILY_API_KEY.")
        return {}
    _explain("\nTavily can search beyond Wikipedia. Light use needs no key. It would see your search words.")
    is_on = settings.get("AGENCY_WEB_SEARCH").lower() == "tavily"
    while typed := _ask(f"Search the wider web? [{'Y/n' if is_on else 'y/N'}]: ").lower():
        if typed in ("y", "yes", "n", "no"):
            return {"AGENCY_WEB_SEARCH": "tavily" if typed[0] == "y" else ""}
        say("Answer y or n.", "red")
    return {}


def _explain(text: str) -> None:
    say(wrapped(text, stderr=True))


def _ask(prompt: str) -> str:
    print(printable(prompt), end="", file=sys.stderr, flush=True)
    return printable(input()).strip()


COMMANDS = (init,)
