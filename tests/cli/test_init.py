import signal
import stat
import sys
from functools import partial
from pathlib import Path

import pexpect
import pytest

from agency.errors import InputError
from agency.settings import Settings, save
from tests.support.providers import Provider

KEY = "gsk_the_right_key"


@pytest.fixture
def env_file(tmp_path):
    return tmp_path / "home" / ".env"


@pytest.fixture(autouse=True)
def groq(monkeypatch):
    with Provider("groq") as server:
        server.key = KEY
        monkeypatch.setenv("GROQ_API_BASE", f"http://127.0.0.1:{server.server_port}")
        yield server


def init(*answers, code=0):
    """All that the terminal showed."""
    command = ["-P", "-m", "agency", "init"]
    # Tests that run as a background job hand down an ignored Ctrl-C.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with pexpect.spawn(
        sys.executable, command, encoding="utf-8", timeout=60, dimensions=(50, 200), preexec_fn=heed
    ) as session:
        shown = ""
        for answer in answers:
            session.expect(r"[)\]]: $")
            shown += session.before
            session.send(answer if answer == "\x03" else f"{answer}\n")
        shown += session.read()
    assert session.exitstatus == code, shown
    return shown


def test_it_tries_the_key_saves_the_answers_and_offers_a_command(groq, env_file):
    shown = init("gsk_mistyped", f'GROQ_API_KEY="{KEY}" ', "me", "me@example.com", "perhaps", "Y")

    assert groq.keys == ["gsk_mistyped", KEY]
    assert "Groq refused that key" in shown and 'Try: agency run "' in shown
    assert "gsk_" not in shown
    assert env_file.read_text() == (
        f"GROQ_API_KEY={KEY}\nAGENCY_CONTACT=me@example.com\nAGENCY_WEB_SEARCH=tavily\n"
    )
    assert stat.S_IMODE(env_file.stat().st_mode) == 0o600


def test_enter_alone_turns_nothing_on(env_file):
    assert "embedded model" in init("", "", "")
    assert env_file.read_text() == ""


def test_it_keeps_what_is_there_and_can_turn_the_wider_web_off(env_file):
    env_file.parent.mkdir()
    kept = "# Zoë's keys\nGROQ_API_KEY=gsk_old\nOTHER='a b'\n"
    env_file.write_text(f"{kept}AGENCY_WEB_SEARCH=tavily", encoding="utf-16", newline="\r\n")

    init("", "", "no")

    assert env_file.read_text(encoding="utf-8") == kept
    assert stat.S_IMODE(env_file.stat().st_mode) == 0o600


def test_a_key_that_cannot_be_tried_is_kept_and_one_that_hides_it_is_named(groq, env_file):
    groq.shutdown()
    groq.server_close()
    Path(".env").write_text("GROQ_API_KEY=gsk_nearer")

    shown = init(KEY, "", "")

    assert "could not be tried" in shown and f"also set in {Path.cwd() / '.env'}" in shown
    assert env_file.read_text() == f"GROQ_API_KEY={KEY}\n"


def test_ctrl_c_changes_nothing(env_file):
    assert "Nothing was changed" in init(KEY, "\x03", code=130)
    assert not env_file.exists()


def test_with_no_terminal_it_says_what_to_set(cli, env_file):
    error = cli("init", code=2).err

    assert all(
        word in error for word in ("GROQ_API_KEY", "AGENCY_CONTACT", "AGENCY_WEB_SEARCH", str(env_file))
    )
    assert not env_file.exists()


@pytest.mark.parametrize("value", ["Me (me@example.com)", "https://example.com/#me", "o'neil@x.ie", 'a\\"b'])
def test_a_saved_value_reads_back(env_file, value):
    save(env_file, {"AGENCY_CONTACT": value})

    assert Settings.load().get("AGENCY_CONTACT") == value


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_dotenv_reads_as_any_editor_saved_it(encoding):
    text = "# Clés de l’agence, à garder\r\nGROQ_API_KEY=“gsk_1”\r\nAGENCY_STORE = files\r\n"
    Path(".env").write_bytes(text.encode(encoding))

    assert [Settings.load().get(name) for name in ("GROQ_API_KEY", "AGENCY_STORE")] == ["gsk_1", "files"]


def test_a_binary_dotenv_is_named():
    Path(".env").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4)

    with pytest.raises(InputError, match=r"Cannot read .*\.env: it is binary"):
        Settings.load()


@pytest.mark.parametrize(
    "line", ["set OPENAI_BASE_URL=http://localhost", "GROQ_API_KEY: gsk_1", '$env:OLLAMA_HOST="a"']
)
def test_a_setting_in_another_syntax_is_named_by_its_line(line):
    Path(".env").write_text(f"another program's line\n\n\n{line}\n")

    with pytest.raises(InputError, match="line 4 of"):
        Settings.load()
