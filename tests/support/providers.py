"""A loopback server that speaks Groq's, OpenAI's or Anthropic's format, and answers from a script.

Each step of the script answers one request. When it runs out, `default` answers.
"""

import json
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "key-0123456789-secret"
ORGANISATION = "org_01hq5privateid"
FORMATS = {
    "groq": ("GROQ_API_KEY", "GROQ_API_BASE", "/openai/v1/chat/completions", "openai/gpt-oss-20b"),
    "openai": ("OPENAI_API_KEY", "OPENAI_BASE_URL", "/v1/chat/completions", "gpt-5-mini"),
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "/v1/messages", "claude-sonnet-5-5"),
    "ollama": ("OLLAMA_API_KEY", "OLLAMA_HOST", "/v1/chat/completions", "gemma4:12b"),
}
ANTHROPIC_ERRORS = {
    400: "invalid_request_error",
    401: "authentication_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}
ANTHROPIC_STOPS = {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal"}


@dataclass
class Say:
    text: str
    finish: str = "stop"
    headers: dict = field(default_factory=dict)
    usage: dict = field(default_factory=dict)


@dataclass
class Refuse:
    status: int
    message: str = "Something went wrong."
    code: str | None = None
    headers: dict = field(default_factory=dict)


@dataclass
class Raw:
    body: str
    status: int = 200
    kind: str = "text/html"


DROP, TRUNCATE, HANG = "close without a response", "close half way through the body", "never answer"
TRICKLE = "send a space now and then, and never a reply"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        if self.is_admitted(
            self.server.path.replace("chat/completions", "models").replace("messages", "models")
        ):
            self.send(200, json.dumps({"data": [{"id": name} for name in self.server.models]}))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(request)
        if not self.is_admitted(self.server.path):
            return
        step = self.server.script.pop(0) if self.server.script else self.server.default
        self.perform(step(request) if callable(step) else step, request)

    def is_admitted(self, path):
        key = self.headers.get("x-api-key") or self.headers.get("authorization", "").removeprefix("Bearer ")
        self.server.keys.append(key)
        if self.path.partition("?")[0] != path:
            self.send(404, "404 page not found", "text/plain")
        elif self.server.key and key != self.server.key:
            self.refuse(Refuse(401, f"Incorrect API key provided: {key}", "invalid_api_key"))
        else:
            return True
        return False

    def perform(self, step, request):
        if isinstance(step, Say):
            shape = anthropic_message if self.server.format == "anthropic" else chat_completion
            self.send(200, json.dumps(shape(step, request["model"])), headers=step.headers)
        elif isinstance(step, Refuse):
            self.refuse(step)
        elif isinstance(step, Raw):
            self.send(step.status, step.body, step.kind)
        else:
            if step == TRUNCATE:
                self.send(200, '{"choices": [', headers={"content-length": 500})
            elif step == TRICKLE:
                self.send(200, " ", headers={"content-length": 100_000})
                while not self.server.closing.wait(0.02):
                    self.wfile.write(b" ")
            elif step == HANG:
                self.server.closing.wait()
            self.close_connection = True

    def refuse(self, step):
        body = {"error": {"message": step.message, "type": "invalid_request_error", "code": step.code}}
        if self.server.format == "anthropic":
            kind = ANTHROPIC_ERRORS.get(step.status, "api_error")
            body = {"type": "error", "error": {"type": kind, "message": step.message}}
        self.send(step.status, json.dumps(body), headers=step.headers)

    def send(self, status, body, kind="application/json", headers=None):
        data = body.encode()
        self.send_response(status)
        for name, value in {"content-type": kind, "content-length": len(data), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)


def chat_completion(say, model):
    choice = {"index": 0, "message": {"role": "assistant", "content": say.text}, "finish_reason": say.finish}
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120} | say.usage
    head = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": model}
    return head | {"choices": [choice], "usage": usage}


def anthropic_message(say, model):
    thinking = {"type": "thinking", "thinking": "Let me see.", "signature": "c2ln"}
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [thinking, {"type": "text", "text": say.text}] if say.text else [thinking],
        "stop_reason": ANTHROPIC_STOPS[say.finish],
        "usage": {"input_tokens": 100, "output_tokens": 20},
    }


class Provider(ThreadingHTTPServer):
    """Serves while it is used as a context manager."""

    daemon_threads = True

    def __init__(self, format_, *script):
        super().__init__(("127.0.0.1", 0), Handler)
        key_setting, url_setting, self.path, name = FORMATS[format_]
        self.format, self.script, self.default = format_, list(script), Say("A whole reply.")
        self.key, self.model, self.models = KEY, f"{format_}:{name}", [name, "whisper-large-v3"]
        self.requests, self.keys, self.closing = [], [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key_setting, self.url_setting = key_setting, url_setting
        self.settings = {key_setting: KEY, url_setting: self.url}

    def handle_error(self, request, address):
        """A client may hang up at any time; anything else is a fault in the script."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, address)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
