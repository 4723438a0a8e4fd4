"""A caller's surroundings, on a clock that moves only when somebody waits."""

import json
import threading
from contextlib import contextmanager

from agency.reporter import Reporter
from agents.ports import Request

FAST, STRONG = "groq:openai/gpt-oss-20b", "groq:openai/gpt-oss-120b"
SCHEMA = {
    "title": "Verdict list",
    "type": "object",
    "properties": {"unsupported": {"type": "array", "items": {"type": "string"}}},
    "required": ["unsupported"],
    "additionalProperties": False,
}


def request(passages=3, reply_tokens=200, schema=None, context="A piece on bees."):
    """Each passage is about 200 tokens."""
    sentence = "Hive {} sends forager number {} out to the clover each morning. "
    evidence = {f"E{n}": "".join(sentence.format(n, m) for m in range(13)) for n in range(1, passages + 1)}
    task = f"Write {reply_tokens * 2 // 3} words"
    return Request("write", "strong", "You write.", context, task, reply_tokens, evidence, schema)


class Clock:
    def __init__(self):
        self.now = self.start = 1_800_000_000.0

    def time(self):
        return self.now

    monotonic = time

    def sleep(self, seconds):
        self.now += seconds


class Limits:
    def __init__(self):
        self.rows, self.lock = {}, threading.Lock()

    @contextmanager
    def limits(self, key):
        with self.lock:
            state = json.loads(self.rows.get(key, "{}"))
            yield state
            self.rows[key] = json.dumps(state, allow_nan=False)


class Host(Reporter):
    def __init__(self, clock):
        self.clock, self.reporter = clock, self
        self.waits, self.reasons, self.admitted, self.waste, self.shown = [], [], [], [], []

    def wait(self, seconds, reason):
        self.waits.append(seconds)
        self.reasons.append(reason)
        self.clock.sleep(seconds)

    def admit(self, model, prompt_tokens, max_tokens):
        self.admitted.append((model, prompt_tokens, max_tokens))

    def count(self, model, input_tokens, output_tokens):
        self.waste.append((input_tokens, output_tokens))

    def progress(self, label, done, total):
        self.shown.append((done, total))
