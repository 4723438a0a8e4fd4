import json
import os
import re
import subprocess
import sys

import pytest

import agency
from agency.cli.terminal import print_json, print_text
from tests.support.command import BEES, JOB

AGENCY = (sys.executable, "-P", "-m", "agency")
HOSTILE = "Bees \x1b]0;title\x07steer \x9b2Jby the sun."


def redirected(redirection, *arguments):
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", *AGENCY, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_a_run_finishes_with_every_stream_closed(provider):
    assert redirected("<&- >&- 2>&-", *JOB).returncode == 0
    assert agency.show(1).status == "done"


@pytest.mark.parametrize(("command", "code"), [("--help", 0), ("list --json", 0), ("show --thread 9", 2)])
@pytest.mark.parametrize("redirection", [">&-", "2>&-"])
def test_a_closed_stream_changes_no_exit_status(redirection, command, code):
    result = redirected(redirection, *command.split())

    assert result.returncode == code
    assert "Traceback" not in result.stdout + result.stderr


@pytest.mark.parametrize(("command", "code"), [("--help", 0), ("--version", 0), ("nonsense", 2)])
def test_nor_does_a_pipe_that_nobody_reads(command, code):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as gone:
        assert subprocess.run([*AGENCY, command], stdout=gone, stderr=gone, check=False).returncode == code


@pytest.mark.skipif(sys.platform != "linux", reason="It needs /dev/full.")
def test_a_result_that_cannot_be_written_is_an_error():
    result = redirected(">/dev/full", "list", "--json")

    assert result.returncode == 1
    assert result.stderr == "Error: Cannot write to stdout: No space left on device. Send it elsewhere.\n"


def test_a_pipe_gets_no_escape_characters_and_json_loses_none(capsys):
    print_text(HOSTILE)
    assert capsys.readouterr().out == "Bees ]0;titlesteer 2Jby the sun."

    print_json(HOSTILE)
    out = capsys.readouterr().out
    assert out.strip().isprintable() and json.loads(out) == HOSTILE


def test_nor_from_the_name_of_a_source(cli, tmp_path):
    (source := tmp_path / "bees\x1b[2J.txt").write_text(HOSTILE)

    out = cli("search", "sun", "--source", source).out

    assert "by the sun" in out and not re.search("[\x1b\x07\x9b]", out)


def test_help_puts_the_everyday_first_and_leaves_nothing_out(cli):
    commands = re.findall(r"^  ([a-z]+)  ", cli("--help").out, re.M)
    flags = re.findall(r"^  (--[a-z-]+)", cli("run", "--help").out, re.M)

    assert commands[:3] == ["init", "run", "resume"] and {"worker", "doctor", "graph"} < set(commands)
    assert flags[0] == "--source" and {"--max-cost", "--front-matter", "--json"} < set(flags)


@pytest.mark.parametrize(("typed", "offered"), [("agency resu", "resume"), ("agency run --wor", "--words")])
def test_the_shell_completes_commands_and_flags(cli, typed, offered):
    asking = {"_AGENCY_COMPLETE": "complete_bash", "COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}

    assert cli(env=asking).out.split() == [offered]


@pytest.mark.parametrize(
    "command", [("run", "Bees", "--voice"), ("check", "--source", BEES)], ids=["voice", "check"]
)
@pytest.mark.parametrize("name", ["junk.pdf", "junk.docx"])
def test_a_file_that_cannot_be_read_is_named_once(cli, provider, tmp_path, command, name):
    (path := tmp_path / name).write_text("Not what its name says.")

    assert cli(*command, path, code=2).err.count(f"Cannot read {path}") == 1
