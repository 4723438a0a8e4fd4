"""The embedded model: a small chat model that mistralrs runs on this machine."""

import threading
from dataclasses import replace

from agency.errors import ModelError
from agency.models.catalog import profile
from agency.models.embedded import weights
from agency.models.embedded.engine import Engine, EngineError
from agency.models.embedded.rambling import whole_sentences
from agency.models.fitting import Ceilings, RequestTooLarge, fit
from agency.models.host import Host
from agency.models.hosted.endpoints import GET_A_KEY
from agency.models.lineup import require_engine
from agency.models.replies import Completion, NoUsableReply, fault_of, unwrapped
from agency.reporter import Reporter
from agency.settings import Settings
from agents.ports import Request

# One reply already uses every core, and replies that share a batch can round differently.
_turn = threading.RLock()
_engines: dict[str, Engine] = {}


def load(model: str, settings: Settings, reporter: Reporter) -> Engine:
    """The model's engine, downloaded if need be and loaded once a process."""
    with _turn:
        if model in _engines and _engines[model].is_running:
            return _engines[model]
        require_engine()
        if (folder := weights.find(model)) is None:
            from agency.models.embedded.download import download

            folder = download(model.removeprefix("local:"), settings, reporter)
        try:
            _engines[model] = Engine(folder)
        except (EngineError, OSError) as error:
            raise ModelError(
                f"Cannot load the embedded model from {folder}: {error}. If its files are damaged, "
                f"fetch them again. Or use a hosted model. {GET_A_KEY}."
            ) from error
        return _engines[model]


def complete(model: str, request: Request, retry: int, settings: Settings, host: Host) -> Completion:
    """One attempt only: decoding is greedy, so a second would say the same."""
    payload = fit(request, Ceilings().lowered(total=profile(model).context), reasoning=0, growths=retry)
    if payload is None:
        raise RequestTooLarge(model, request.purpose)
    with _turn:
        host.admit(model, payload.prompt_tokens, payload.max_tokens)
        try:
            reply = unwrapped(load(model, settings, host.reporter).generate(payload), payload)
        except EngineError as error:
            raise ModelError(f"The embedded model failed: {error}. Resume, or add --model.") from error
    # So small a model rarely stops by itself, so its whole sentences count as a whole reply.
    if reply.finish == "length" and not payload.schema and (whole := whole_sentences(reply.text)):
        reply = replace(reply, text=whole, finish="stop")
    if fault := fault_of(reply, payload):
        host.count(model, reply.input_tokens, reply.output_tokens)
        raise NoUsableReply(model, request.purpose, fault, is_final=True)
    return reply
