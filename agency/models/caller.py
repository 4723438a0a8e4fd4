"""The one door to every model. It owns time-outs, retries and pacing."""

import threading
from collections.abc import Mapping
from contextlib import suppress

from agency.errors import StoreError
from agency.models.catalog import profile
from agency.models.embedded import completion as embedded
from agency.models.host import Host, SharedLimits
from agency.models.hosted.model import HostedModel
from agency.models.lineup import is_embedded
from agency.models.quota import forecasts
from agency.models.replies import Completion
from agency.settings import Settings
from agents.ports import Request


class Caller:
    """Serves one thread, and may be used from several OS threads at once.

    With `try_once`, each model is asked even if its daily quota is remembered as used up, since the
    plan may have changed.
    """

    def __init__(
        self, settings: Settings, limits: SharedLimits, host: Host, *, try_once: bool = False
    ) -> None:
        self._settings, self._limits, self._host, self._try_once = settings, limits, host, try_once
        self._models: dict[str, HostedModel] = {}
        self._lock = threading.Lock()

    def prepare(self, model: str) -> None:
        """Download and load the embedded model. Other models need nothing."""
        if is_embedded(model):
            embedded.load(model, self._settings, self._host.reporter)

    def complete(self, model: str, request: Request, *, retry: int = 0, corrects: bool = False) -> Completion:
        """A whole, non-empty reply, or else `NoUsableReply`.

        `retry` counts the replies that came before it, and `corrects` says that one had the wrong content.
        """
        if is_embedded(model):
            return embedded.complete(model, request, retry, self._settings, self._host)
        return self._hosted(model).complete(request, retry, corrects=corrects)

    def room(self, model: str) -> int:
        """The most tokens in one request and its reply. On a new key, a tiny call asks for the plan."""
        return (profile(model).context or 0) if is_embedded(model) else self._hosted(model).room()

    def knows_plan(self, model: str) -> bool:
        return not is_embedded(model) and self._hosted(model).pacer.plan() is not None

    def claim(self, rank: float, work: Mapping[str, tuple[int, int]], *, whole: bool) -> None:
        """Keep these calls and tokens, by model, from threads made after the time `rank`.

        With `whole`, raise `Paused` unless the day's quota will cover them all.
        """
        needs = {self._hosted(m): forecasts.needs(*each) for m, each in work.items() if not is_embedded(m)}
        for hosted, need in needs.items():
            hosted.pacer.claim(rank, need, [other.pacer for other in needs if other is not hosted])
        for hosted, need in needs.items() if whole else ():
            if hosted.pacer.plan() is None:
                hosted.learn_plan()
            if (pause := hosted.pacer.wait_for_day(need)) and hosted.pacer.doubts_memory:
                hosted.learn_plan()
                pause = hosted.pacer.wait_for_day(need)
            if pause:
                self._leave()
                raise pause

    def forecast(self, model: str, calls: int, tokens: int) -> forecasts.Forecast:
        if is_embedded(model):
            return forecasts.Forecast(forecasts.working_seconds(model, calls, tokens))
        with self._hosted(model).pacer.quota() as quota:
            return forecasts.forecast(quota, model, calls, tokens)

    def available(self, model: str) -> list[str]:
        return self._hosted(model).available()

    def quota(self, model: str) -> str:
        """A hosted model's limits, in words."""
        with self._hosted(model).pacer.quota() as quota:
            return forecasts.describe(quota, model)

    def close(self) -> None:
        # A claim that the store cannot take back lapses by itself, and the first error is the one to tell.
        with suppress(StoreError):
            self._leave()
        for hosted in list(self._models.values()):
            hosted.connection.http.close()

    def _leave(self) -> None:
        for hosted in list(self._models.values()):
            hosted.pacer.leave()

    def _hosted(self, model: str) -> HostedModel:
        with self._lock:
            if model not in self._models:
                made = HostedModel(model, self._settings, self._limits, self._host, try_once=self._try_once)
                self._models[model] = made
            return self._models[model]
