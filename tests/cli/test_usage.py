import pytest

from agency.cli.closing import print_changes
from agency.render.edits.differences import Difference
from tests.support.command import JOB


@pytest.mark.parametrize(
    ("command", "cure"),
    [
        ("run How bees fly", "extra arguments: bees fly. Put quotes around"),
        ("repurpose --thread 1 --to email social", "repeat a flag for each"),
        ("show bees", "Add --thread ID. See the threads with: agency list"),
        ("diff --thread 1", "Missing option '--step'. Give it twice"),
        ("batch .", "is a folder. Name one file"),
        ("client add acme --site a,b", "is not a site"),
        ("run bees --words lots", "'--words': Write a whole number"),
        ("run bees --max-cost $1", "'--max-cost': Write a number of dollars"),
    ],
)
def test_a_usage_error_gives_the_cure(cli, command, cure):
    assert cure in cli(*command.split(), code=2).err


def test_help_is_also_a_command(cli):
    assert cli("help", "plan").out == cli("plan", "--help").out


def test_steps_stand_under_the_name_of_their_thread(cli, provider):
    cli(*JOB)

    assert cli("revise", "--thread", 1, "make section 2 shorter").err.startswith("Thread 1\n")


def test_a_diff_shows_only_what_is_near_a_change(capsys):
    far = "far " * 60
    print_changes(
        [
            Difference("same", f"First {far}costs "),
            Difference("added", "$12 "),
            Difference("same", f"a month {far}last"),
        ]
    )

    shown = capsys.readouterr().out
    assert "costs {+$12 +}a month" in shown
    assert "First" not in shown
    assert "last" not in shown
