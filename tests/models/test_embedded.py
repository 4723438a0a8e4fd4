"""Getting the embedded model onto the machine, and making the best of what it says."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec

import pytest
from huggingface_hub import constants

from agency.errors import ModelError
from agency.models.catalog import default_model
from agency.models.embedded import download, weights
from agency.models.embedded.rambling import before_loop, whole_sentences
from agency.models.lineup import preview_notice
from agency.settings import Settings
from tests.support.providers import Provider

MODEL = default_model("embedded")
REPOSITORY, COMMIT = MODEL.removeprefix("local:"), "a" * 40
NEEDED = {name: json.dumps({"name": name}).encode() for name in weights.REQUIRED}
NEEDED["model.safetensors"] = b"w" * 5_000
needs_engine = pytest.mark.skipif(
    not find_spec("mistralrs"), reason="mistralrs has no wheel for this machine"
)


class Hub(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        files, name = self.server.files, self.path.rpartition("/")[2]
        if self.server.silent:
            self.server.released.wait()
        elif self.path.startswith(f"/api/models/{REPOSITORY}"):
            listing = {"id": REPOSITORY, "sha": COMMIT, "siblings": [{"rfilename": name} for name in files]}
            self.send(200, json.dumps(listing).encode())
        elif files.get(name):
            self.send(200, files[name])
        else:
            self.send(404, b"", "EntryNotFound" if name in files else "RepoNotFound")

    do_HEAD = do_GET

    def send(self, status, body, error=""):
        self.send_response(status)
        headers = {"content-length": len(body), "etag": hashlib.sha256(body).hexdigest()}
        for name, value in (headers | {"x-repo-commit": COMMIT, "x-error-code": error}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr("agency.models.embedded.completion._engines", {})


@pytest.fixture
def hub(cleanup):
    server = cleanup.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Hub))
    server.files = NEEDED | {"README.md": b"Hello", "onnx/model.onnx": b"big", "training_args.bin": b"odd"}
    server.silent, server.released = False, threading.Event()
    server.settings = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_TOKEN": "hf_test"}
    threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
    cleanup.callback(server.shutdown)
    cleanup.callback(server.released.set)
    return server


def test_only_the_needed_files_are_downloaded_with_progress_and_no_noise(hub, host, capfd):
    assert "726 MB" in preview_notice(MODEL)
    folder = download.download(REPOSITORY, Settings(hub.settings), host)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == NEEDED
    assert (host.shown[0], host.shown[-1]) == ((0, 5_000), (5_000, 5_000))
    assert weights.find(MODEL).samefile(folder)
    notice = preview_notice(MODEL)
    assert "MB" not in notice and "preview quality" in notice and "console.groq.com/keys" in notice
    assert capfd.readouterr() == ("", "")


def test_half_a_download_does_not_count_as_cached(hub, host):
    hub.files["model.safetensors"] = None
    with pytest.raises(ModelError, match=r"download .* failed"):
        download.download(REPOSITORY, Settings(hub.settings), host)
    assert weights.find(MODEL) is None


@needs_engine
def test_no_hub_and_no_cache_names_both_cures(connect):
    with Provider("groq") as gone:
        address = gone.url
    with pytest.raises(ModelError, match=r"cannot be downloaded\. Connect to .* GROQ_API_KEY"):
        connect(HF_ENDPOINT=address, HF_TOKEN="hf_test").prepare(MODEL)


@needs_engine
def test_a_silent_hub_is_given_up_on_whatever_its_own_time_outs(hub, connect, monkeypatch):
    hub.silent = True
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 1_000_000)
    monkeypatch.setattr(download, "FIRST_ANSWER_SECONDS", 0.1)
    with pytest.raises(ModelError, match="cannot be downloaded"):
        connect(hub).prepare(MODEL)


@needs_engine
def test_a_mistyped_id_is_told_apart_from_a_dead_network(hub, connect):
    with pytest.raises(ModelError, match="has no model someone/typo"):
        connect(hub).prepare("local:someone/typo")


@pytest.mark.slow
@needs_engine
def test_damaged_files_give_a_message_and_no_engine_log(tmp_path, connect, capfd):
    for name, content in NEEDED.items():
        (tmp_path / name).write_bytes(content)
    with pytest.raises(ModelError, match="Cannot load the embedded model"):
        connect().prepare(f"local:{tmp_path}")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("cut", "kept"),
    [
        ("Bees dance. They also", "Bees dance."),
        ("Bees dance. Do wasps?", "Bees dance. Do wasps?"),
        ("Bees dance. Each weighs 0.", "Bees dance."),
        ("It began in 1973. Then Dr. Frisch of the", "It began in 1973."),
        ('She said "bees dance." Later she', 'She said "bees dance."'),
        ("Bees dance.\n\n1. First they", "Bees dance."),
        ("蜜蜂会跳舞。它们还", "蜜蜂会跳舞。"),
        ("Bees never seem to", ""),
    ],
)
def test_a_cut_reply_keeps_its_whole_sentences(cut, kept):
    assert whole_sentences(cut) == kept


def test_a_loop_is_cut_where_it_starts():
    first = "The bees fly to the red flowers in the garden every day. "
    assert before_loop(first + "The bees fly to the red barn.") is None
    assert before_loop(first + "The bees fly to the red flowers in the garden") == first
