#!/usr/bin/env python3
"""A loopback stand-in for Groq's chat API: its wire format, quotas, pace and failures.

It is not a language model. Prose is recombined from the evidence in the prompt, JSON is
filled in from the request's schema, and the same request always gets the same reply.
It measures the program around the model, and says nothing about the quality of writing.

    standin.py --tier free --log calls.jsonl      # prints its address; Ctrl-C ends it
    GROQ_API_KEY=x GROQ_API_BASE=http://127.0.0.1:PORT agency run ...

It finds evidence after a marker in square brackets ("[E3] text", "[3] text"), and the
length wanted in the last "N words" of the prompt. Like a real model, it misses that length.
Lines such as "## Heading (300 words)" ask for several sections; what they leave of the total opens the reply.
It writes no more than the evidence that it is given, and as a judge it approves everything.
Where a test needs a particular decision from the model, script the reply instead.
"""

import argparse
import hashlib
import itertools
import json
import math
import random
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import jsonschema

MODELS = ("openai/gpt-oss-120b", "openai/gpt-oss-20b")
WINDOW = {"TPM": 60, "RPM": 60, "TPD": 86_400, "RPD": 86_400}
TIERS = {
    "developer": {"TPM": 250_000, "RPM": 1_000, "TPD": 10**9, "RPD": 500_000},
    "free": {"TPM": 8_000, "RPM": 30, "TPD": 200_000, "RPD": 1_000},
    "tight": {"TPM": 8_000, "RPM": 10, "TPD": 200_000, "RPD": 100},
    "spent": {"TPM": 8_000, "RPM": 30, "TPD": 200_000, "RPD": 3},
}
REASONING_TOKENS = {"low": 60, "medium": 400, "high": 1_200}
FAULTS = ("503", "498", "html", "empty", "cut", "drop", "bad_json")
MARKER = re.compile(r"\[([A-Za-z]{0,3}\d{1,4})\]")
SECTION = re.compile(r"^(#{2,3} .+?) \((\d[\d,]*) words\)$", re.M)
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n\s*\n")
OBJECTION = re.compile(
    r"issue|problem|unsupported|gap|missing|flag|error|fix|private|withh|drop|omit|remove|contradict|stale"
)
OTHER_WORDS = [
    "broadly",
    "simply",
    "matter",
    "aspect",
    "handles",
    "thereby",
    "notion",
    "plainly",
    "carries",
    "manner",
]
LIES = (
    "Professor Zoltan Quibbleworth counted {n:,} such cases in 1487",
    "The full study is at https://made-up.example/quibbleworth-{n}",
    'One engineer called it "the Quibbleworth miracle number {n} of our age"',
)


def tokens(text):
    wide = sum(ord(c) > 0x2E7F for c in text)
    return wide + math.ceil((len(text) - wide) / 4)


def words(text):
    return len(re.findall(r"[\u2e80-\u9fff]|[^\s\u2e80-\u9fff]+", text))


def text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else " ".join(p.get("text", "") for p in content)


def evidence(prompt):
    """(sentence, marker) pairs; a passage runs from a marker that opens a line to a blank line."""
    found = {}
    opening = r"^\W{0,4}" + MARKER.pattern
    for match in re.finditer(opening + r"(.*?)(?=" + opening + r"|\n\s*\n|\Z)", prompt, re.S | re.M):
        for sentence in SENTENCE_END.split(match[2]):
            sentence = " ".join(MARKER.sub("", sentence).split()).lstrip(": ")
            if words(sentence) >= 6:
                found.setdefault(sentence, match[1])
    if not found:
        plain = (" ".join(s.split()) for s in SENTENCE_END.split(prompt))
        found = {s: None for s in plain if 6 <= words(s) <= 80}
    return list(found.items()) or [("There is little to say about this subject.", None)]


class Reply:
    """The content of one answer, a function of the prompt alone."""

    def __init__(self, prompt, options):
        self.prompt, self.options = prompt, options
        self.random = random.Random(prompt)
        self.evidence = evidence(prompt)
        self.phrases = itertools.cycle(self.random.sample(self.evidence, len(self.evidence)))
        self.lies = 0

    def prose(self):
        asked = re.findall(r"(\d[\d,]{0,8})[\s-]*words?\b", self.prompt)
        total = int(asked[-1].replace(",", "")) if asked else 150
        self.said = set()
        parts = [(heading, int(n.replace(",", ""))) for heading, n in SECTION.findall(self.prompt)]
        if not parts:
            return self.paragraphs(total)
        opening = total - sum(n for _, n in parts)
        texts = [self.paragraphs(opening)] if opening > 30 else []
        return "\n\n".join([*texts, *(f"{heading}\n\n{self.paragraphs(n)}" for heading, n in parts)])

    def paragraphs(self, target):
        target *= self.random.uniform(0.7, 1.25)
        written = []
        flat = " ".join(self.prompt.split())
        unused_first = sorted(self.evidence, key=lambda pair: flat.count(pair[0].rstrip(".")) > 1)
        for sentence, marker in unused_first:
            if words(" ".join(written)) >= target:
                break
            if sentence in self.said:
                continue
            self.said.add(sentence)
            if self.random.random() < self.options.paraphrase:
                sentence = re.sub(r"(?<= )[a-z]{5,}(?= )", self.reword, sentence)
            cite = f" [{marker}]" if marker else ""
            written.append(f"{sentence.rstrip('.')}{cite}.")
            if self.random.random() < self.options.lies:
                self.lies += 1
                lie = self.random.choice(LIES).format(n=self.random.randint(70_000, 79_999))
                written.append(f"{lie}{cite}.")
        return "\n\n".join(" ".join(written[i : i + 4]) for i in range(0, len(written), 4))

    def reword(self, match):
        return self.random.choice(OTHER_WORDS) if self.random.random() < 0.7 else match[0]

    def fill(self, schema, root, name="", index=0):
        """An instance of the schema: true for a boolean, the first choice of an enum."""
        if "$ref" in schema:
            target = root
            for part in schema["$ref"].split("/")[1:]:
                target = target[part]
            return self.fill(target, root, name, index)
        if "const" in schema or "enum" in schema:
            return schema.get("enum", [schema.get("const")])[0]
        if choices := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
            return self.fill(choices[0], root, name, index)
        kind = schema.get("type", "object")
        match kind[0] if isinstance(kind, list) else kind:
            case "object":
                return {k: self.fill(v, root, k, index) for k, v in schema.get("properties", {}).items()}
            case "array":
                return self.items(schema, root, name)
            case "integer" | "number":
                usual = 250 if "word" in name else index + 1
                return min(max(usual, schema.get("minimum", 0)), schema.get("maximum", math.inf))
            case "boolean":
                return not OBJECTION.search(name)
            case "null":
                return None
        return self.string(schema, name)

    def string(self, schema, name):
        if re.fullmatch(r"text|body|content|markdown|draft", name):
            return self.prose()
        sentence = next(self.phrases)[0]
        return " ".join(sentence.rstrip(".").split()[:7])[: schema.get("maxLength", 200)]

    def items(self, schema, root, name):
        usual = 0 if OBJECTION.search(name) else 5 if re.search(r"section|outline|chapter", name) else 2
        count = min(max(usual, schema.get("minItems", 0)), schema.get("maxItems", math.inf))
        return [self.fill(schema.get("items", {"type": "string"}), root, name, i) for i in range(count)]


def overrun(schema, content):
    """The reply with an entry too many in the first list that the schema bounds."""
    for name, field in schema.get("properties", {}).items():
        if "maxItems" in field and content.endswith("}") and (reply := json.loads(content))[name]:
            count = field["maxItems"] + 1
            return json.dumps({**reply, name: (reply[name] * count)[:count]})
    return None


def breach(schema, content):
    """How a reply breaks its schema, if it does."""
    try:
        error = next(jsonschema.Draft202012Validator(schema).iter_errors(json.loads(content)), None)
    except ValueError:
        return "invalid JSON"
    return error and f"{error.json_path}: {error.validator}: {error.message}"


def is_strict(schema):
    """Whether every object in it requires all of its fields and allows no others."""
    if isinstance(schema, list):
        return all(map(is_strict, schema))
    if not isinstance(schema, dict):
        return True
    closed = schema.get("additionalProperties") is False
    if schema.get("type") == "object" and not (
        closed and {*schema.get("required", ())} == {*schema["properties"]}
    ):
        return False
    return is_strict(list(schema.values()))


def schema_of(request):
    return (request.get("response_format") or {}).get("json_schema", {}).get("schema", {})


class Quota:
    """One model's allowances, each refilling continuously."""

    def __init__(self, limits):
        self.limits, self.left, self.at = limits, dict(limits), time.monotonic()

    def rate(self, kind):
        return self.limits[kind] / WINDOW[kind]

    def take(self, cost):
        """None when admitted, else (kind, amount asked, seconds to wait)."""
        now = time.monotonic()
        for kind, limit in self.limits.items():
            self.left[kind] = min(limit, self.left[kind] + (now - self.at) * self.rate(kind))
        self.at = now
        need = {"TPD": cost, "RPD": 1, "TPM": cost, "RPM": 1}
        for kind, amount in need.items():
            if amount > self.left[kind]:
                return kind, amount, (amount - self.left[kind]) / self.rate(kind)
        for kind, amount in need.items():
            self.left[kind] -= amount
        return None

    def refund(self, unused):
        self.left["TPM"] += unused
        self.left["TPD"] += unused

    def headers(self):
        for label, kind in (("requests", "RPD"), ("tokens", "TPM")):
            yield f"x-ratelimit-limit-{label}", self.limits[kind]
            yield f"x-ratelimit-remaining-{label}", int(self.left[kind])
            yield (
                f"x-ratelimit-reset-{label}",
                duration((self.limits[kind] - self.left[kind]) / self.rate(kind)),
            )


def duration(seconds):
    if seconds < 1:
        return f"{max(0, seconds) * 1000:.0f}ms"
    hours, minutes, rest = int(seconds // 3600), int(seconds % 3600 // 60), seconds % 60
    return (f"{hours}h" if hours else "") + (f"{minutes}m" if hours or minutes else "") + f"{rest:.2f}s"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    quota = None

    def log_message(self, *_):
        pass

    def send(self, status, body, kind="application/json", **extra):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        headers = {"content-type": kind, "content-length": len(data), **extra}
        for name, value in {**headers, **dict(self.quota.headers() if self.quota else ())}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(data)
        return status

    def refuse(self, status, code, message, kind="invalid_request_error", **extra):
        return self.send(status, {"error": {"message": message, "type": kind, "code": code}}, **extra)

    def refuse_reply(self, generated, fault):
        """Groq holds a reply to its schema only once it has been generated."""
        text = (
            "Generated JSON does not match the expected schema. "
            f"See 'failed_generation' for more details. Error: jsonschema: {fault}"
        )
        error = {"message": text, "type": "invalid_request_error", "code": "json_validate_failed"}
        return self.send(400, {"error": {**error, "failed_generation": generated}})

    def do_GET(self):
        self.send(
            200, {"object": "list", "data": [{"id": m, "object": "model", "active": True} for m in MODELS]}
        )

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        prompt = "\n\n".join(map(text_of, request.get("messages", [])))
        key = hashlib.sha256(prompt.encode()).hexdigest()[:16]
        row = {
            "key": key,
            "model": request.get("model"),
            "start": time.time(),
            "prompt_tokens": tokens(prompt),
        }
        try:
            row["status"] = self.answer(request, prompt, row)
        except OSError:
            row["status"], self.close_connection = "client gone", True
        self.server.record({**row, "end": time.time()})

    def answer(self, request, prompt, row):
        server, model = self.server, request.get("model")
        self.quota = server.quotas.get(model)
        if self.headers.get("authorization", "").endswith("bad-key"):
            return self.refuse(401, "invalid_api_key", "Invalid API Key")
        if self.quota is None:
            return self.refuse(
                404, "model_not_found", f"The model `{model}` does not exist or you do not have access to it."
            )
        reasoning = REASONING_TOKENS.get(request.get("reasoning_effort") or "medium")
        if reasoning is None:
            return self.refuse(400, None, "`reasoning_effort` must be one of `low`, `medium`, or `high`")
        if not is_strict(schema_of(request)):
            return self.refuse(400, None, "invalid JSON schema for response_format: an object is not closed")
        cap = request.get("max_completion_tokens") or request.get("max_tokens") or 2_048
        server.requests.append(request)
        row["reserved"] = cost = row["prompt_tokens"] + cap
        if status := self.admit(model, cost):
            return status
        message, finish, used = self.compose(request, prompt, cap - reasoning, row)
        row["completion_tokens"] = used = min(cap, used + reasoning)
        with server.lock:
            fault = server.random.choice(FAULTS) if server.random.random() < server.options.faults else None
        time.sleep(server.options.latency + used / server.options.speed)
        with server.lock:
            self.quota.refund(cap - used)
        row["fault"], row["finish"] = fault, finish
        return self.conclude(request, message, row)

    def conclude(self, request, message, row):
        fault, finish, used = row["fault"], row["finish"], row["completion_tokens"]
        if (schema := schema_of(request)) and finish == "stop" and not fault:
            content = message["content"]
            generated = (self.server.options.miscount and overrun(schema, content)) or content
            if broken := breach(schema, generated):
                return self.refuse_reply(generated, broken)
        match fault:
            case "503":
                return self.refuse(
                    503, "internal_server_error", "The model is over capacity.", "internal_server_error"
                )
            case "498":
                return self.refuse(498, "capacity_exceeded", "Capacity exceeded.", "capacity_exceeded")
            case "bad_json" if request.get("response_format"):
                return self.refuse(400, "json_validate_failed", "Failed to generate JSON.")
            case "html":
                return self.send(200, "<html><body>Checking your browser</body></html>", "text/html")
            case "drop":
                self.close_connection = True
                return "dropped"
            case "empty":
                message, finish = {"role": "assistant", "content": ""}, "length"
            case "cut":
                half = message["content"] or ""
                message, finish = (
                    {"role": "assistant", "content": half[: len(half) // 2] + " CUTOFFHERE"},
                    "length",
                )
        usage = {
            "prompt_tokens": row["prompt_tokens"],
            "completion_tokens": used,
            "total_tokens": row["prompt_tokens"] + used,
        }
        return self.deliver(request, message, finish, usage)

    def admit(self, model, cost):
        limits = self.quota.limits
        if cost > limits["TPM"]:
            text = (
                f"Request too large for model `{model}` on tokens per minute (TPM): "
                f"Limit {limits['TPM']}, Requested {cost}, please reduce your message size and try again."
            )
            return self.refuse(413, "rate_limit_exceeded", text, "tokens")
        with self.server.lock:
            short = self.quota.take(cost)
        if short is None:
            return None
        kind, amount, wait = short
        unit = "tokens" if kind[0] == "T" else "requests"
        span, used = "minute" if kind[2] == "M" else "day", int(limits[kind] - self.quota.left[kind])
        text = (
            f"Rate limit reached for model `{model}` on {unit} per {span} ({kind}): "
            f"Limit {limits[kind]}, Used {used}, Requested {amount}. Please try again in {duration(wait)}."
        )
        return self.refuse(429, "rate_limit_exceeded", text, unit, retry_after=math.ceil(wait))

    def compose(self, request, prompt, room, row):
        reply, shape = Reply(prompt, self.server.options), request.get("response_format") or {}
        if request.get("tools") and request.get("tool_choice") not in (None, "auto", "none"):
            tool = request["tools"][0]["function"]
            arguments = json.dumps(reply.fill(tool["parameters"], tool["parameters"]))
            call = {
                "id": "call_1",
                "type": "function",
                "function": {"name": tool["name"], "arguments": arguments},
            }
            return (
                {"role": "assistant", "content": None, "tool_calls": [call]},
                "tool_calls",
                tokens(arguments),
            )
        if shape.get("type") in ("json_schema", "json_object"):
            schema = schema_of(request)
            content = json.dumps(reply.fill(schema, schema), ensure_ascii=False)
        else:
            content = reply.prose()
        row["lies"], used = reply.lies, tokens(content)
        if used > room:
            return (
                {"role": "assistant", "content": content[: len(content) * max(0, room) // used]},
                "length",
                used,
            )
        return {"role": "assistant", "content": content}, "stop", used

    def deliver(self, request, message, finish, usage):
        head = {
            "id": "chatcmpl-standin",
            "created": int(time.time()),
            "model": request["model"],
            "service_tier": "on_demand",
        }
        if not request.get("stream"):
            choice = {"index": 0, "message": message, "finish_reason": finish}
            return self.send(200, {**head, "object": "chat.completion", "choices": [choice], "usage": usage})
        head["object"] = "chat.completion.chunk"
        for index, call in enumerate(message.get("tool_calls", [])):
            call["index"] = index
        chunks = [
            {**head, "choices": [{"index": 0, "delta": message, "finish_reason": None}]},
            {
                **head,
                "choices": [{"index": 0, "delta": {}, "finish_reason": finish}],
                "x_groq": {"usage": usage},
            },
        ]
        events = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
        return self.send(200, events + "data: [DONE]\n\n", "text/event-stream")


class StandIn(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, options):
        super().__init__(("127.0.0.1", options.port), Handler)
        self.options, self.calls, self.requests = options, [], []
        self.lock, self.random = threading.Lock(), random.Random(options.seed)
        self.quotas = {model: Quota(TIERS[options.tier]) for model in MODELS}
        self.url = f"http://127.0.0.1:{self.server_port}"

    def handle_error(self, *_):
        """A client that is killed mid-request is expected here."""

    def record(self, row):
        with self.lock:
            self.calls.append(row)
            if self.options.log:
                with Path(self.options.log).open("a", encoding="utf-8") as log:
                    log.write(json.dumps(row) + "\n")


def parse(arguments=None):
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--tier", choices=TIERS, default="developer")
    parser.add_argument("--latency", type=float, default=0.25, help="seconds before the first token")
    parser.add_argument("--speed", type=float, default=500, help="output tokens a second")
    parser.add_argument(
        "--faults", type=float, default=0, help=f"share of calls that fail as one of {FAULTS}"
    )
    parser.add_argument(
        "--lies", type=float, default=0, help="chance of an invented sentence after each true one"
    )
    parser.add_argument(
        "--paraphrase",
        type=float,
        default=0,
        help="share of sentences reworded, so that only a judge can pass them",
    )
    parser.add_argument("--miscount", action="store_true", help="overrun every maxItems, and answer 400")
    parser.add_argument("--seed", type=int, default=0, help="for --faults")
    parser.add_argument("--log", help="append a JSON line a call to this file")
    return parser.parse_args(arguments)


if __name__ == "__main__":
    with StandIn(parse()) as stand_in:
        print(stand_in.url, flush=True)
        stand_in.serve_forever()
