"""doctor and graph."""

import typer

import agency
from agency.cli import flags
from agency.cli.terminal import print_json, print_table, print_text


def doctor(as_json: flags.AsJson = False) -> None:
    """Check the settings, the key, the models, the quota and the store."""
    findings = agency.doctor()
    if as_json:
        print_json(findings)
    else:
        print_table(["Subject", "Status", "~Detail"], [(f.subject, f.status, f.detail) for f in findings])
    raise typer.Exit(1 if any(finding.status == "problem" for finding in findings) else 0)


def graph(as_json: flags.AsJson = False) -> None:
    """Print the graph in Mermaid."""
    return print_json({"mermaid": agency.graph()}) if as_json else print_text(agency.graph())


COMMANDS = (doctor, graph)
