"""client add, list, show, learn and remove."""

from dataclasses import replace
from typing import Annotated, Any

from typer import Argument, Exit, Option, Typer

import agency
from agency.cli.app import app, command
from agency.cli.closing import finish
from agency.cli.live import View
from agency.cli.terminal import Output, ask, is_interactive, print_table, print_text, say

PAGES_SHOWN = 10
Name = Annotated[str, Argument(metavar="NAME", help="The client's name, or the path of its TOML file.")]

group = Typer(help="Keep a client's sources, voice and call to action.", no_args_is_help=True)
app.add_typer(group, name="client")


@command("sources", "voice", "audience", "language", group=group)
def add(
    name: Name,
    site: Annotated[str | None, Option(metavar="URL", help="Its sitemap or home page, to link to.")] = None,
    voice_from: Annotated[
        list[str] | None,
        Option(metavar="PATH|URL", help="Its posts, to learn its tone from. Repeatable."),
    ] = None,
    cta: Annotated[str | None, Option(metavar="TEXT", help="The call to action, with its link.")] = None,
    **options: Any,
) -> None:
    """Save a client. For one that exists, change only what is given."""
    options.update(site=site, voice_from=voice_from, cta=cta)
    client = _shown(View().follow(agency.add_client, name, **options))
    print_text(_described(client))
    say("Edit its file to add facts and links, or to correct the rules.")
    finish(client)


@command(group=group)
def list_() -> None:
    """List the clients."""
    clients = [*map(_shown, agency.list_clients(reporter=View()))]
    if clients:
        rows = [(c.name, len(c.sources), len({*c.banned, *c.say}), len(c.pages), c.audience) for c in clients]
        print_table(["Client", ">Sources", ">Rules", ">Pages", "~Audience"], rows)
    else:
        say("There are no clients yet. Add one with: agency client add NAME")
    finish(clients)


@command(group=group)
def show(name: Name) -> None:
    """Show a client, its rules and where its file is."""
    print_text(_described(client := _shown(agency.client(name))))
    finish(client)


@command("model", group=group)
def learn(
    name: Name, yes: Annotated[bool, Option("--yes", help="Accept every rule.")] = False, **options: Any
) -> None:
    """Turn your repeated corrections into rules."""
    rules = View().follow(agency.learn, name, yes=yes, **options)
    if rules and not (yes or Output.as_json) and is_interactive():
        # The reply is kept, so this makes no call. A question cannot be put under the live view.
        rules = agency.learn(name, decide=_approves, **options)
    else:
        print_text("".join(map(_with_corrections, rules)))
    statuses = [rule.status for rule in rules]
    if "accepted" in statuses:
        say(f"Added {statuses.count('accepted')} to {agency.client(name).path}. New pieces follow them.")
    if "proposed" in statuses:
        say(f"Not decided: {statuses.count('proposed')}. Run this in a terminal to choose, or add --yes.")
    if not rules:
        say("There is no new rule to propose.")
    finish(rules)


def _with_corrections(rule: "agency.LearnedRule") -> str:
    lines = (f"  Thread {each.thread}: you {each}\n" for each in rule.corrections)
    return f"{rule.kind.capitalize()}: {rule.text}\n{''.join(lines)}"


def _approves(rule: "agency.LearnedRule") -> bool | None:
    print_text(f"\n{_with_corrections(rule)}")
    answer = ask("Make it a rule? [y]es, [n]ever, or Enter to decide later: ")
    if answer is None:
        raise Exit(130)
    return {"y": True, "n": False}.get(answer[:1].lower())


@command(group=group)
def remove(name: Name) -> None:
    """Delete a client's file. Its threads stay as they are."""
    path = agency.remove_client(name)
    say(f"Removed {path}")
    finish({"name": name, "path": path})


def _shown(client: "agency.Client") -> "agency.Client":
    from agency.sources.addresses import without_secrets

    return replace(client, sources=[*map(without_secrets, client.sources)], site=without_secrets(client.site))


def _described(client: "agency.Client") -> str:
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
    return "".join(
        f"{label + ':':{width}}" + f"\n{'':{width}}".join(lines) + "\n"
        for label, lines in parts.items()
        if lines
    )
