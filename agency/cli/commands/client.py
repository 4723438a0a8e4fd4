"""client add, list, show, learn and remove."""

from dataclasses import replace
from typing import Annotated, Any

from typer import Argument, Exit, Option, Typer

import agency
from agency.cli import flags
from agency.cli.live import View, watching
from agency.cli.review import ask
from agency.cli.terminal import is_interactive, print_json, print_table, print_text, printable, say

PAGES_SHOWN = 10
Name = Annotated[str, Argument(metavar="NAME", help="The client's name, or the path of its TOML file.")]

group = Typer(
    name="client",
    help="Keep a client's sources, voice and call to action.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@group.command()
@flags.with_options("voice", "audience", "language")
def add(
    name: Name,
    sources: Annotated[
        list[str] | None,
        Option("--source", metavar="PATH|URL", help="A file, folder or web page. Repeatable."),
    ] = None,
    site: Annotated[
        str | None,
        Option(metavar="URL", help="A sitemap or a home page. Up to 200 pages are listed, to link to."),
    ] = None,
    voice_from: Annotated[
        list[str] | None,
        Option(metavar="PATH|URL", help="The client's own posts, to learn its tone from. Repeatable."),
    ] = None,
    cta: Annotated[str | None, Option(metavar="TEXT", help="The call to action, with its link.")] = None,
    as_json: flags.AsJson = False,
    **options: Any,
) -> None:
    """Save a client. For one that exists, change only what is given."""
    options.update(sources=sources, site=site, voice_from=voice_from, cta=cta)
    with watching(View()) as view:
        client = agency.add_client(name, **options, reporter=view)
    _print(client, as_json=as_json)
    say("Edit its file to add facts and links, or to correct the rules.")


@group.command("list")
def list_(as_json: flags.AsJson = False) -> None:
    """List the clients."""
    clients = agency.list_clients(reporter=View())
    if as_json:
        return print_json([*map(_shown, clients)])
    if not clients:
        return say("There are no clients yet. Add one with: agency client add NAME")
    rows = [(c.name, len(c.sources), len(c.banned) + len(c.say), len(c.pages), c.audience) for c in clients]
    return print_table(["Client", ">Sources", ">Rules", ">Pages", "~Audience"], rows)


@group.command()
def show(name: Name, as_json: flags.AsJson = False) -> None:
    """Show a client, with the rules that are enforced and where its file is."""
    _print(agency.client(name), as_json=as_json)


@group.command()
def learn(
    name: Name,
    yes: Annotated[bool, Option("--yes", help="Accept every rule without asking.")] = False,
    model: flags.Model = None,
    as_json: flags.AsJson = False,
) -> None:
    """Turn the corrections that you keep making into rules in the client's file."""
    with watching(View()) as view:
        rules = agency.learn(name, yes=yes, model=model, watcher=view, stop=view.stop)
    if rules and not (yes or as_json) and is_interactive():
        # The reply is kept, so this makes no call. A question cannot be put under the live view.
        rules = agency.learn(name, decide=_approves, model=model)
    elif as_json:
        print_json(rules)
    else:
        print_text("".join(map(_with_corrections, rules)))
    statuses = [rule.status for rule in rules]
    if "accepted" in statuses:
        say(f"Added {statuses.count('accepted')} to {agency.client(name).path}. New pieces follow them.")
    if "proposed" in statuses:
        say(f"Not decided: {statuses.count('proposed')}. Run this in a terminal to choose, or add --yes.")
    if not rules:
        say("There is no new rule to propose.")


def _with_corrections(rule: "agency.LearnedRule") -> str:
    lines = (f"  Thread {each.thread}: you {each}\n" for each in rule.corrections)
    return f"{rule.kind.capitalize()}: {rule.text}\n{''.join(lines)}"


def _approves(rule: "agency.LearnedRule") -> bool | None:
    print_text(f"\n{_with_corrections(rule)}")
    answer = ask("Make it a rule? [y]es, [n]ever, or Enter to decide later: ")
    if answer is None:
        raise Exit(130)
    return {"y": True, "n": False}.get(answer[:1].lower())


@group.command()
def remove(name: Name, as_json: flags.AsJson = False) -> None:
    """Delete a client's file. Its threads stay as they are."""
    path = agency.remove_client(name)
    say(f"Removed {path}")
    if as_json:
        print_json({"name": name, "path": path})


def _shown(client: "agency.Client") -> "agency.Client":
    from agency.sources.addresses import without_secrets

    return replace(client, sources=[*map(without_secrets, client.sources)], site=without_secrets(client.site))


def _print(client: "agency.Client", *, as_json: bool) -> None:
    client = _shown(client)
    if as_json:
        return print_json(client)
    pages = [f"{url} {title}" for url, title in client.pages.items()]
    more = [f"…and {len(pages) - PAGES_SHOWN} more"] if len(pages) > PAGES_SHOWN else []
    parts = {
        "Client": [client.name],
        "File": [client.path],
        "Audience": client.audience.splitlines(),
        "Language": client.language.splitlines(),
        "Call to action": client.call_to_action.splitlines(),
        "Sources": client.sources,
        "Facts": client.facts,
        "Required": [
            *client.required,
            *(f"({tag}) {line}" for tag, lines in client.required_in.items() for line in lines),
        ],
        "Template": client.template.splitlines(),
        "Not translated": client.never_translate,
        "Translations": [
            f"({tag}) “{term}” is “{fixed}”"
            for tag, terms in client.translations.items()
            for term, fixed in terms.items()
        ],
        "Links": [f"{url} {title}" for url, title in client.links.items()],
        "Guides": client.voice,
        "Tone": client.tone.splitlines(),
        "Habits": client.habits,
        "Never": [", ".join(f"“{phrase}”" for phrase in client.banned)] if client.banned else [],
        "Say": [f"“{right}”, not “{wrong}”" for wrong, right in client.say.items()],
        "Pages": [*pages[:PAGES_SHOWN], *more],
        "Publishing": [f"{key} from ${variable}" for key, variable in client.publish.items()],
    }
    width = max(map(len, parts)) + 2
    text = "".join(
        f"{label + ':':{width}}" + f"\n{'':{width}}".join(lines) + "\n"
        for label, lines in parts.items()
        if lines
    )
    return print_text(printable(text))


COMMANDS = (group,)
