import threading
from contextlib import ExitStack

import pytest

from agency.models.caller import Caller
from agency.models.hosted import failures
from agency.models.quota import pacing
from agency.runs.calls import JournalledModel, Meter
from agency.runs.job import Job
from agency.runs.watching import Stop, Watcher
from agency.settings import Settings
from agency.store.memory import scratch_ledger
from tests.models.rig import Clock, Host, Limits
from tests.support import standin
from tests.support.providers import Provider


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(pacing, "time", clock)
    monkeypatch.setattr(failures, "time", clock)
    monkeypatch.setattr(standin, "time", clock)
    return clock


@pytest.fixture
def host(clock):
    return Host(clock)


@pytest.fixture
def limits():
    return Limits()


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def connect(host, limits, cleanup):
    """Makes callers that share one store."""

    def connect(server=None, try_once=False, **settings):
        values = (server.settings if server else {}) | settings
        caller = Caller(Settings(values), limits, host, try_once=try_once)
        cleanup.callback(caller.close)
        return caller

    return connect


@pytest.fixture
def ask():
    """Asks as an agent does, and returns the text that it would get."""

    def ask(caller, model, request, accept=lambda reply: reply.text):
        ledger, models = scratch_ledger(), {"strong": model}
        meter = Meter(ledger, "1", Job(models), Settings({}), Watcher(), Stop())
        return JournalledModel(caller, meter).ask(request, accept)

    return ask


@pytest.fixture
def serve(cleanup):
    return lambda format_, *script: cleanup.enter_context(Provider(format_, *script))


@pytest.fixture(params=["groq", "openai", "anthropic", "ollama"])
def provider(request, serve):
    return serve(request.param)


@pytest.fixture
def stand_in(cleanup, clock):
    def start(*arguments):
        server = cleanup.enter_context(standin.StandIn(standin.parse(arguments)))
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        cleanup.callback(server.shutdown)
        server.settings = {"GROQ_API_KEY": "any-key", "GROQ_API_BASE": server.url}
        # `calls` gains its row just after the reply is sent, which can be after the test has looked.
        server.statuses = []

        class Handler(standin.Handler):
            def send(self, status, *rest, **extra):
                server.statuses.append(status)
                return super().send(status, *rest, **extra)

        server.RequestHandlerClass = Handler
        return server

    return start
