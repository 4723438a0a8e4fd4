"""Fetching an embedded model from the Hugging Face hub, into the hub's own cache."""

import logging
from pathlib import Path
from typing import Any, Self

from huggingface_hub import HfApi, errors, hf_hub_download

from agency.errors import AgencyError, ModelError
from agency.models.embedded.weights import OPTIONAL, REQUIRED, SHARD_INDEX
from agency.models.hosted.endpoints import GROQ_KEYS_PAGE
from agency.reporter import Reporter
from agency.settings import Settings

# The download's own time-outs follow HF_HUB_*_TIMEOUT and may be hours, so a quick question comes first.
FIRST_ANSWER_SECONDS = 8
OTHER_CURE = f"set GROQ_API_KEY (a key is free at {GROQ_KEYS_PAGE}) and resume with --model default"


def download(repository: str, settings: Settings, reporter: Reporter) -> Path:
    # The hub warns on stderr of every anonymous request and retry. Failures still raise.
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    hub = HfApi(endpoint=settings.get("HF_ENDPOINT") or None, token=settings.get("HF_TOKEN") or None)
    needed = _needed_files(repository, _list_files(hub, repository))
    paths = [_fetch(hub, repository, name, reporter) for name in needed]
    return paths[0].parent


def _list_files(hub: HfApi, repository: str) -> list[str]:
    try:
        siblings = hub.model_info(repository, timeout=FIRST_ANSWER_SECONDS).siblings or []
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise _not_on_offer(repository) from error
    # The hub's HTTP library, and so the class of a network error, differs between its releases.
    except Exception as error:
        raise ModelError(
            f"The embedded model {repository} is not on this machine and cannot be downloaded. "
            f"Connect to {hub.endpoint} once so that it can be, or {OTHER_CURE}."
        ) from error
    return [sibling.rfilename for sibling in siblings if "/" not in sibling.rfilename]


def _needed_files(repository: str, names: list[str]) -> list[str]:
    """The weights come last, so that a folder that has them has everything."""
    shards = sorted(name for name in names if name.startswith("model") and name.endswith(".safetensors"))
    if not shards or not set(REQUIRED) <= set(names):
        raise ModelError(
            f"{repository} lacks safetensors weights or one of {', '.join(REQUIRED)}. Name another model."
        )
    return [name for name in (*REQUIRED, *OPTIONAL, SHARD_INDEX) if name in names] + shards


def _fetch(hub: HfApi, repository: str, name: str, reporter: Reporter) -> Path:
    is_large = name.endswith(".safetensors")
    bar = _bar_class(reporter if is_large else Reporter(), f"Downloading {repository.partition('/')[2]}")
    try:
        return Path(hf_hub_download(repository, name, endpoint=hub.endpoint, token=hub.token, tqdm_class=bar))
    except AgencyError:
        raise
    except errors.GatedRepoError as error:
        raise _not_on_offer(repository) from error
    except Exception as error:
        reason = getattr(error, "strerror", None) or type(error).__name__
        raise ModelError(
            f"The download of {repository} failed ({reason}). Check the connection and the free disk "
            f"space (HF_HOME moves the cache), or {OTHER_CURE}."
        ) from error


def _not_on_offer(repository: str) -> ModelError:
    return ModelError(
        f"Hugging Face has no model {repository} that you may download. "
        f"Check its name, set HF_TOKEN if it is gated, or {OTHER_CURE}."
    )


def _bar_class(reporter: Reporter, label: str) -> Any:
    class Bar:
        """As much of tqdm as the hub uses, passing the bytes written on to the reporter."""

        def __init__(self, total: int | None = None, initial: int = 0, **_: object) -> None:
            self.total, self.n = total, initial

        def __enter__(self) -> Self:
            self.update(0)
            return self

        def update(self, count: float | None = 1) -> None:
            self.n += int(count or 0)
            if self.total:
                reporter.progress(label, min(self.n, self.total), self.total)

        def _ignore(self, *_: object, **__: object) -> None:
            """Rates and network byte counts are not shown."""

        __exit__ = close = refresh = set_postfix_str = update_transfer = set_transfer_postfix_str = _ignore

    return Bar
