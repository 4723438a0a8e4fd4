"""The docs say what the product does."""

import re
import shutil

import pytest

import agency
from agency.settings import OWN
from tests.support import graph_page, help_page
from tests.support.command import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def read(path):
    return path.read_text(encoding="utf-8")


def test_the_command_reference_is_what_help_prints():
    assert read(ROOT / "docs" / "commands.md") == help_page.page(), "Run: make docs"


def test_the_graph_and_its_steps_are_those_of_the_code():
    assert read(ROOT / "docs" / "graph.md") == graph_page.page(), "Run: make docs"


def test_every_setting_and_function_is_documented():
    source, docs = "".join(map(read, (ROOT / "agency").rglob("*.py"))), "".join(map(read, PAGES))
    settings = set(re.findall(r'"((?:AGENCY|GROQ|OPENAI|ANTHROPIC|OLLAMA|TAVILY|SEARXNG)_[A-Z_]+)"', source))

    assert len(settings) > 20
    assert [name for name in settings if name not in docs] == []
    assert {name for name in settings if name.startswith("AGENCY_")} == set(OWN)
    assert [name for name in agency.__all__ if f"`{name}" not in read(ROOT / "docs" / "python.md")] == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    prose = re.sub(r"```.*?```|`\(\[.*?`", "", read(path), flags=re.S)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = path.parent / file if file else path
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(target), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]


def test_the_python_examples_run(provider, capsys):
    shutil.copytree(ROOT / "data", "data")

    exec("\n".join(re.findall(r"```python\n(.*?)```", read(ROOT / "docs" / "python.md"), re.S)), {})

    assert [thread.status for thread in agency.list()] == ["done", "done"]
    assert "\nunsupported " in capsys.readouterr().out
