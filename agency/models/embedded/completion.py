"""The embedded model: a small chat model that mistralrs runs on this machine."""

import threading
from dataclasses import replace

from agency.errors import ModelError
from agency.models.catalog import profile
from agency.models.embedded import weights
from agency.models.embedded.engine import Engine, EngineError
from agency.models.embedded.rambling import whole_sentences
from agency.models.fitting import Ceilings, fit
from agency.models.host import Completion, Host
from agency.models.hosted import advice
from agency.models.hosted.endpoints import GROQ_KEYS_PAGE
from agency.models.hosted.replies import Answer, Unusable, usable_text, without_reasoning
from agency.models.lineup import require_engine
from agency.reporter import Reporter
from agency.settings import Settings
from agents.ports import Request

# One reply already uses every core, and replies that share a batch can round differently.
_turn = threading.RLock()
_engines: dict[str, Engine] = {}


def load(model: str, settings: Settings, reporter: Reporter) -> Engine:
    """The model's engine, downloaded if need be and loaded once a process."""
    with _turn:
        if model not in _engines or not _engines[model].is_running:
            _engines[model] = _start(model, settings, reporter)
        return _engines[model]


def complete(model: str, request: Request, retry: int, settings: Settings, host: Host) -> Completion:
    """One attempt only: decoding is greedy, so a second would say the same."""
    ceilings = Ceilings().lowered(total=profile(model).context)
    payload = fit(request, ceilings, reasoning=0, growths=retry)
    if payload is None:
        raise advice.too_large(model, request.purpose)
    with _turn:
        host.admit(model, payload.prompt_tokens, payload.max_tokens)
        try:
            answer = load(model, settings, host.reporter).generate(payload)
        except EngineError as error:
            raise ModelError(
                f"The embedded model failed: {error}. Try again, or use {advice.SWITCH}."
            ) from error
    try:
        text = usable_text(answer if payload.schema else _salvaged(answer), payload.schema)
    except Unusable as unusable:
        host.count(model, answer.input_tokens, answer.output_tokens)
        raise advice.no_usable_reply(model, request.purpose, str(unusable), is_final=True) from unusable
    return Completion(text, payload.sent, model, answer.input_tokens, answer.output_tokens)


def _start(model: str, settings: Settings, reporter: Reporter) -> Engine:
    require_engine()
    folder = weights.find(model)
    if folder is None:
        from agency.models.embedded.download import download

        folder = download(model.removeprefix("local:"), settings, reporter)
    try:
        return Engine(folder)
    except (EngineError, OSError) as error:
        raise ModelError(
            f"Cannot load the embedded model from {folder}: {error}. If its files are damaged, "
            f"fetch them again; or set GROQ_API_KEY (a key is free at {GROQ_KEYS_PAGE})."
        ) from error


def _salvaged(answer: Answer) -> Answer:
    """So small a model rarely stops by itself, so its whole sentences count as a whole reply."""
    if answer.finish == "length" and (whole := whole_sentences(without_reasoning(answer.text))):
        return replace(answer, text=whole, finish="stop")
    return answer
