"""The stand-in, with replies that a test can script and requests that it can hold in flight."""

import hashlib
import json
import re
import threading
from collections import Counter
from dataclasses import dataclass

from tests.support import standin

PROBE = "Say OK."
NOTES = "You are a researcher. The writer will see your notes"


@dataclass(frozen=True)
class Asked:
    kind: str
    """The title of its schema, such as "Outline" or "Judgement", or else "notes" or "prose"."""
    model: str
    prompt: str

    @property
    def evidence(self):
        return dict(re.findall(r"^\[(E\d+)\] (.*)$", self.prompt, re.M))

    @property
    def key(self):
        return hashlib.sha256(self.prompt.encode()).hexdigest()[:16]


class _Handler(standin.Handler):
    def compose(self, request, prompt, room, row):
        schema = request.get("response_format", {}).get("json_schema", {})
        if prompt == PROBE:
            # It only asks for the plan's limits, so no script or count is about it.
            self.server.probes.append(request["model"])
            return super().compose(request, prompt, room, row)
        kind = schema.get("name", "notes" if prompt.startswith(NOTES) else "prose")
        asked = Asked(kind, request["model"], prompt)
        self.server.arrive(asked)
        script = self.server.scripts.get(asked.kind)
        reply = script(asked) if callable(script) else script
        if reply is None:
            return super().compose(request, prompt, room, row)
        text = reply if isinstance(reply, str) else json.dumps(reply)
        return {"role": "assistant", "content": text}, "stop", standin.tokens(text)


class Scripted(standin.StandIn):
    """`scripts[kind]` is a reply, or a function of the `Asked`. None leaves the reply to the stand-in."""

    def __init__(self, *arguments):
        super().__init__(standin.parse(["--latency", "0", "--speed", "1e9", *arguments]))
        self.RequestHandlerClass = _Handler
        self.scripts = {}
        self.asked = []
        self.probes = []
        self.holding = threading.Event()
        self._hold_at = None
        self._released = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.release()
        self.shutdown()
        self.server_close()

    @property
    def settings(self):
        return {
            "GROQ_API_KEY": "gsk_not_a_real_key",
            "GROQ_API_BASE": self.url,
            "AGENCY_WIKIPEDIA_URL": "off",
        }

    def set_tier(self, tier, **limits):
        self.quotas = {model: standin.Quota(standin.TIERS[tier] | limits) for model in standin.MODELS}

    def hold(self, after):
        """Answer this many more requests, and keep the next one waiting until `release`."""
        self.holding.clear()
        self._released = threading.Event()
        self._hold_at = len(self.asked) + after

    def release(self):
        self._released.set()

    def arrive(self, asked):
        with self.lock:
            held, released = len(self.asked) == self._hold_at, self._released
            self.asked.append(asked)
        if held:
            self.holding.set()
            released.wait(120)

    def of_kind(self, kind):
        return [asked for asked in self.asked if asked.kind == kind]

    def repeated_requests(self, since=0):
        """The requests that arrived more than once."""
        counts = Counter(self.asked[since:])
        return [asked for asked, count in counts.items() for _ in range(count - 1)]
