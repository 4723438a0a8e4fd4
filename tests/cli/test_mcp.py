import asyncio
import os
import signal
import sys
import threading
from contextlib import asynccontextmanager
from pathlib import Path
from shutil import copytree

import docx
import pytest
from mcp import Client, StdioServerParameters, stdio_client
from PIL import Image

import agency
from agency.mcp import server
from agency.mcp.fence import Fence
from tests.support.command import BEES, TOPIC, eventually
from tests.support.web import FakeWeb

PIECE = {"topic": TOPIC, "sources": ["bees"], "words": 300}


@pytest.fixture(autouse=True)
def outside(provider, tmp_path):
    """A folder that no tool may use, beside one that holds the sources."""
    copytree(BEES, "bees")
    (folder := tmp_path / "private").mkdir()
    (folder / "pay.md").write_text("The director is paid 90,000 a year.")
    return folder


@asynccontextmanager
async def over_stdio(*arguments, cwd=None):
    """The official client, on a real server whose pid is in ../pid."""
    command = [sys.executable, "-P", "-m", "agency", "mcp", *map(str, arguments)]
    shell = ["-c", 'echo $$ > "$0"; exec "$@"', str(Path("../pid").absolute()), *command]
    parameters = StdioServerParameters(command="sh", args=shell, env=dict(os.environ), cwd=cwd)
    async with Client(stdio_client(parameters, errlog=sys.__stderr__)) as client:
        yield client


def call(name, served=None, /, **arguments):
    async def ask():
        async with Client(served or server.Server(Fence([Path.cwd()]), {})) as client:
            return await client.call_tool(name, arguments)

    return asyncio.run(ask())


def answer(name, /, **arguments):
    result = call(name, **arguments)
    assert not result.is_error, result.content[0].text
    return result.structured_content.get("result", result.structured_content)


def refusal(name, /, **arguments):
    result = call(name, **arguments)
    assert result.is_error
    return result.content[0].text


def finished(thread):
    eventually(lambda: agency.show(thread).status not in ("running", "queued"))
    return agency.show(thread).status == "done"


def test_a_piece_outlives_the_server_that_started_it(provider):
    async def start_and_kill():
        async with over_stdio() as client:
            started = (await client.call_tool("run", PIECE)).structured_content
            assert provider.holding.wait(60)
            os.kill(int(Path("../pid").read_text()), signal.SIGKILL)
        return started

    async def look(thread):
        async with over_stdio() as client:
            while (shown := (await client.call_tool("show", thread)).structured_content)[
                "status"
            ] == "running":
                await asyncio.sleep(0.1)
            return shown, (await client.call_tool("snapshot", thread)).structured_content

    provider.hold(after=1)
    started = asyncio.run(start_and_kill())
    provider.release()
    shown, snapshot = asyncio.run(look({"thread": started["thread"]}))

    assert (started["status"], shown["status"]) == ("running", "done")
    assert snapshot["text"] == Path(shown["path"]).read_text() and "state" not in snapshot
    assert provider.repeated_requests() == []


def test_a_real_server_lists_its_tools_guards_urls_and_keeps_to_named_folders(outside):
    async def session(url):
        async with over_stdio("--allow", outside, cwd="/") as client:
            searches = [{"query": "paid", "sources": each} for each in ("pay.md", BEES, url)]
            return (await client.list_tools()).tools, [await client.call_tool("search", s) for s in searches]

    with FakeWeb() as web:
        tools, (allowed, elsewhere, private) = asyncio.run(session(f"{web.url}/page"))

    takes = {tool.name: tool.input_schema["properties"] for tool in tools}
    assert set(takes) >= {"run", "resume", "show", "list", "history", "revise", "repurpose", "check", "stale"}
    assert not set(takes) & {"delete", "publish", "remove_client", "add_client"}
    assert {"topic", "sources", "client", "words"} < set(takes["run"]) and "force" not in takes["run"]
    assert "40000" in takes["run"]["words"]["description"]
    assert "90,000" in allowed.structured_content["result"][0]["text"]
    assert elsewhere.is_error and "--allow FOLDER" in elsewhere.content[0].text
    assert private.is_error and "AGENCY_ALLOW_HOSTS" in private.content[0].text
    assert web.log == []


def test_it_does_not_serve_the_whole_disk(cli):
    assert "--allow FOLDER" in cli("mcp", cwd="/", code=2).err


def test_revising_and_repurposing_return_at_once(provider):
    agency.run(**PIECE)
    provider.hold(after=len(provider.asked))

    [post] = answer("repurpose", thread=1, to=["social"], posts=1)
    turn = answer("revise", thread=1, instruction="Make the opening livelier")
    assert (post["status"], turn["thread"]["status"]) == ("running", "running")
    provider.release()

    assert finished(1) and finished(post["thread"])


def test_a_changed_source_is_found_and_the_piece_refreshed(provider):
    (prices := Path("prices.md")).write_text("Support answers in a day. The Starter plan costs $9 a month.")
    provider.scripts["prose"] = "The Starter plan costs $9 a month [E1]. Support answers in a day [E1]."
    agency.run("Our prices", sources=prices, words=100, out="piece.md")
    prices.write_text(prices.read_text().replace("$9", "$12"))

    [piece] = answer("stale", thread=1)
    [claim] = answer("check", text="The Starter plan costs $9 a month.", sources="prices.md")
    assert ("$12" in piece["sentences"][0]["new"], claim["verdict"]) == (True, "unsupported")

    provider.scripts.clear()
    assert len(answer("refresh", thread=1)) == 1 and finished(1)
    assert "$9" not in answer("snapshot", thread=1)["text"]


def test_a_piece_goes_out_in_word_and_its_comments_come_back():
    agency.run(**PIECE)
    document = docx.Document(answer("export", thread=1, out="draft.docx")["path"])
    document.add_comment(document.paragraphs[1].runs[0], "Is this right?", "Dana")
    document.save("draft.docx")

    answer("revise", thread=1, reviewed="draft.docx")

    assert finished(1)
    assert [(each["author"], each["comment"]) for each in answer("comments", thread=1)] == [
        ("Dana", "Is this right?")
    ]
    assert answer("history", thread=1)[0]["agent"] == "planner"


def test_errors_and_warnings_keep_their_cause_and_cure():
    Path("scan.pdf").write_bytes(b"not a PDF")

    assert "There are none yet" in refusal("show", thread=7)
    assert "no argument 'source'. It takes: topic" in refusal("run", topic=TOPIC, source="bees")
    assert "scan.pdf" in refusal("search", query="sun", sources="scan.pdf")
    assert (
        "scan.pdf"
        in call("search", query="sun", sources=["bees", "scan.pdf"]).structured_content["warnings"][0]
    )


@pytest.mark.parametrize(
    "arguments",
    [
        *({"sources": [path]} for path in ("../private", "link.md", "linking", "door/../private", "-", "~")),
        *({"sources": [path]} for path in (".env", "keys.env", "bees\0")),
        *({"out": path} for path in ("../private/new.md", "link.md", "door/new.md", "-", ".mcp.json")),
        {"voice": "../private/pay.md"},
        {"voice": ["bees/navigation.md", "link.md"]},
        {"format": "../private/form.toml"},
        {"client": "../private/acme.toml"},
        {"client": "acme.toml"},
        {"model": "local:../private"},
    ],
    ids=str,
)
def test_no_argument_leads_outside(arguments, outside, provider):
    Path("link.md").symlink_to(outside / "pay.md")
    Path("door").symlink_to(outside)
    Path("linking").mkdir()
    Path("linking/inner").symlink_to(outside)
    for name in (".env", "keys.env", "../private/acme.toml", "../private/form.toml"):
        Path(name).write_text("")
    Path("acme.toml").write_text('sources = ["../private"]')

    error = refusal("run", **PIECE | arguments)

    assert any(
        cause in error for cause in ("outside the folders", "hidden", "standard", "not a path", "local")
    )
    assert (agency.list(), provider.asked) == ([], [])


def test_a_saved_clients_sources_can_be_read_and_not_written(outside):
    agency.add_client("acme", sources=[outside])

    assert "90,000" in answer("search", query="paid", sources=str(outside / "pay.md"))[0]["text"]
    assert "outside the folders" in refusal("run", **PIECE, client="acme", out=str(outside / "new.md"))


@pytest.mark.parametrize("option", ["out", "sources"])
def test_a_thread_whose_files_are_outside_can_only_be_looked_at(outside, option):
    elsewhere = {"out": outside / "piece.md", "sources": BEES}
    agency.run(**PIECE | {option: elsewhere[option]})
    agency.run(**PIECE)

    for name, more in {
        "resume": {},
        "revise": {},
        "refresh": {},
        "stale": {},
        "repurpose": {"to": "blog"},
        "translate": {"languages": "de"},
    }.items():
        assert "Thread 1 has files that this server may not use" in refusal(name, thread=1, **more)
    assert "outside the folders" in refusal("revise", thread=2, reviewed=str(outside / "reviewed.docx"))
    assert "outside the folders" in refusal("repurpose", thread=2, to=["blog", "../private/form.toml"])
    assert [piece["thread"] for piece in answer("stale")] == ["2"]
    assert answer("snapshot", thread=1)["words"] > 200


def test_a_slow_call_is_answered_in_time_and_its_work_is_kept(monkeypatch):
    served, may_end, calls = server.Server(Fence([Path.cwd()]), {}), threading.Event(), []

    def slow(tool, arguments, watcher):
        calls.append(arguments)
        return [may_end.wait(60)]

    monkeypatch.setattr(server.Tool, "__call__", slow)
    with monkeypatch.context() as patch:
        patch.setattr(server, "PATIENCE_SECONDS", 0)
        assert "Call again" in call("list", served).content[0].text
    may_end.set()

    assert (call("list", served).structured_content, len(calls)) == ({"result": [True]}, 1)


def test_check_reads_a_path_and_lists_only_what_needs_a_look(outside):
    Path("prices.md").write_text("Support answers in a day. The Starter plan costs $9 a month.")
    Path("my draft.md").write_text("The Starter plan costs $9 a month. The Starter plan has 75 seats.")
    Path("voice.md").write_text("Be warm.")

    found = call("check", text="my draft.md", sources="prices.md", voice="voice.md").structured_content

    assert (found["sentences"], found["confirmed"]) == (2, 1)
    assert [claim["text"] for claim in found["result"]] == ["The Starter plan has 75 seats."]
    assert "only the plain lists" in found["warnings"][0]
    assert "Check the path" in refusal("check", text="drafts/none.md", sources="prices.md")
    assert "folder" in refusal("check", text=".", sources="prices.md")
    assert "outside the folders" in refusal("check", text=str(outside / "pay.md"), sources="prices.md")


def test_tools_that_replace_a_file_are_marked_as_destructive():
    tools = asyncio.run(server.Server(Fence([Path.cwd()]), {}).list_tools())
    marked = {tool.name for tool in tools if tool.annotations.destructive_hint}
    assert marked >= {"resume", "export", "revise", "refresh"} and not marked & {"run", "show", "check"}


@pytest.mark.parametrize("path", ["../private/photo.png", "link.png", ".private/photo.png"])
@pytest.mark.parametrize(("tool", "argument"), [("revise", "instruction"), ("resume", "feedback")])
def test_a_picture_that_a_request_names_is_fenced(outside, provider, tool, argument, path):
    Image.new("RGB", (8, 8)).save(outside / "photo.png")
    Path("link.png").symlink_to(outside / "photo.png")
    copytree(outside, ".private")
    agency.run(**PIECE, review=tool == "resume")
    calls = len(provider.asked)

    said = refusal(tool, thread=1, **{argument: f"Add {path} under the title"})
    assert ("is hidden" if path.startswith(".p") else "--allow FOLDER") in said
    assert len(provider.asked) == calls
