"""init, doctor, graph and mcp."""

import getpass
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option

import agency
from agency.cli.app import app, command
from agency.cli.closing import finish
from agency.cli.help import Command
from agency.cli.terminal import ask, is_interactive, print_table, print_text, printable, say, warn, wrapped
from agency.errors import AgencyError, InputError, ModelError
from agency.settings import Settings, save

KEYS_PAGE = "https://console.groq.com/keys"
BY_HAND = f"""\
There is no terminal to ask questions in. Set these in the environment, or in {{path}}:
  GROQ_API_KEY=gsk_...             a free key, from {KEYS_PAGE}
  AGENCY_CONTACT=you@example.com   a way for Wikipedia to reach you
  AGENCY_WEB_SEARCH=tavily         only if you want the wider web searched, by Tavily
Then check them with: agency doctor"""


@app.command(cls=Command)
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

    say(wrapped(f"Groq's models do the writing. A key is free, with no card: {KEYS_PAGE}"))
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
    say(wrapped("\nWikipedia allows more requests if it can reach you. Sites that are read see this too."))
    now = settings.get("AGENCY_CONTACT")
    while typed := _ask(f"Contact, an e-mail or web address (Enter {f'keeps {now}' if now else 'skips'}): "):
        if typed.isascii() and "." in typed:
            return {"AGENCY_CONTACT": typed}
        say("Give an address such as you@example.com or https://example.com.", "red")
    return {}


def _wider_web(settings: Settings) -> dict[str, str]:
    if settings.get("TAVILY_API_KEY"):
        say(wrapped("\nThe wider web is searched already, with your TAVILY_API_KEY."))
        return {}
    say(wrapped("\nTavily searches the wider web, and sees your search words. Light use needs no key."))
    is_on = settings.get("AGENCY_WEB_SEARCH").lower() == "tavily"
    while typed := _ask(f"Search the wider web? [{'Y/n' if is_on else 'y/N'}]: ").lower():
        if typed in ("y", "yes", "n", "no"):
            return {"AGENCY_WEB_SEARCH": "tavily" if typed[0] == "y" else ""}
        say("Answer y or n.", "red")
    return {}


def _ask(prompt: str) -> str:
    if (typed := ask(prompt)) is None:
        raise EOFError
    return printable(typed)


@command()
def doctor() -> None:
    """Check the settings, the key, the models, the quota and the store."""
    findings = agency.doctor()
    print_table(["Subject", "Status", "~Detail"], [(f.subject, f.status, f.detail) for f in findings])
    finish(findings, 1 if any(finding.status == "problem" for finding in findings) else 0)


@command()
def graph() -> None:
    """Print the graph in Mermaid."""
    print_text(mermaid := agency.graph())
    finish({"mermaid": mermaid})


@app.command(cls=Command)
def mcp(
    context: Context,
    allow: Annotated[
        list[Path] | None, Option(metavar="FOLDER", help="Another folder that tools may use. Repeatable.")
    ] = None,
) -> None:
    """Serve these commands to an assistant, over MCP."""
    if not find_spec("mcp"):
        install = "uv tool install '.[mcp]' --constraints requirements.lock"
        raise AgencyError(f"MCP is an extra. In the project's folder, run: {install}")
    from agency.mcp.server import serve

    if is_interactive():
        say("This waits for an assistant on stdin; Ctrl-D ends it. docs/mcp.md says how to add it to one.")
    group: Any = context.find_root().command
    helps = {name: {p.name: p.help for p in each.params} for name, each in group.commands.items()}
    serve(allow or [], helps)
