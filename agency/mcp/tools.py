"""Each tool is a function of the API, with its own arguments, behind the fence."""

import inspect
import os
from collections.abc import Mapping
from dataclasses import dataclass
from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any, Unpack, get_args, get_origin, get_type_hints

from pydantic import Field

import agency
from agency.errors import InputError
from agency.mcp.fence import Fence, Outside
from agency.runs.pictures import named_in
from agency.runs.watching import Watcher
from agency.sources.given import is_url, read_document

LATER = "Returns at once. Call show every 15 seconds or so until the status is not running."
DESCRIPTIONS = {
    "run": f"Start a cited, checked piece on a topic, from sources or the web. {LATER}",
    "resume": f"Carry on a stopped, paused or failed thread, or answer the review that it waits at. {LATER}",
    "kill": "Stop a running thread. Nothing is lost, and resume carries it on.",
    "show": "A thread's status, file, warnings and cost. `reason` says why it paused or failed.",
    "list": "The threads, oldest first. `limit` keeps the newest.",
    "history": "The steps that a thread has taken.",
    "snapshot": "The text of a thread's piece in Markdown, or its draft or outline so far.",
    "export": "Write a thread's piece to another file.",
    "revise": f"Change a finished piece as an instruction or a reviewed Word file asks. {LATER}",
    "comments": "What was done about each comment of the Word file that a piece was last revised from.",
    "repurpose": f"Make pieces in other formats from a finished one, each as a new thread. {LATER}",
    "translate": f"Put a finished piece into other languages, each as a new thread. {LATER}",
    "stale": "The sentences of finished pieces that their sources no longer support.",
    "refresh": f"Rewrite the sentences of a piece that its sources no longer support. {LATER}",
    "audit": "What the sources contradict in existing posts: files, folders, URLs, or else the client's "
    "whole site. While `pages_left` is over 0, call it again to carry on.",
    "plan": "A month of topics for a client, with pages to update and questions to ask. `out` is a .csv.",
    "learn": "Rules that a client's repeated corrections show. Only the user can accept them, with: "
    "agency client learn NAME",
    "import_post": f"Make an existing post, a file or a URL, a thread that can be refreshed. {LATER}",
    "check": "Check a text, or the file that `text` names, against sources. Lists the doubtful sentences.",
    "search": "The passages of some sources that best match a query.",
    "list_clients": "The saved clients, whose names other tools take as `client`.",
}
READ_ONLY = {"show", "list", "history", "snapshot", "comments", "stale", "check", "search", "list_clients"}
ONLY_ADD = {"run", "repurpose", "translate", "import_post", "kill"}
"""Any other tool that writes may replace a file, and is marked as destructive."""
USE_A_THREADS_FILES = {"resume", "export", "revise", "repurpose", "translate", "stale", "refresh"}
# `force` would destroy a file that the thread did not write.
WITHHELD = {"watcher", "reporter", "stop", "detach", "force", "seconds", "yes", "decide"}
AUDIT_SECONDS = 45
PATH_HELP = {
    "sources": "Files, folders or URLs.",
    "out": "A .md, .html, .docx, .pdf or .json file. Posts and plan take .csv, and audit .html or .csv.",
}
EXCERPT_CHARACTERS = 300


@dataclass(frozen=True)
class Tool:
    name: str
    fence: Fence

    def _parameters(self) -> dict[str, tuple[Any, Any]]:
        """The type and the default of each argument, with `**options` spelt out."""
        found: dict[str, tuple[Any, Any]] = {}
        for name, each in inspect.signature(getattr(agency, self.name), eval_str=True).parameters.items():
            if get_origin(each.annotation) is Unpack:
                options = get_type_hints(get_args(each.annotation)[0])
                found |= {option: (kind, None) for option, kind in options.items()}
            else:
                found[name] = (each.annotation, each.default)
        if self.name == "refresh":
            found = {name: found[name] for name in found if name not in ("client", "every")}
            found["thread"] = (str | int, Parameter.empty)
        return found

    def signature(self, helps: Mapping[str, str]) -> inspect.Signature:
        shown = []
        for name, (kind, default) in self._parameters().items():
            if name not in WITHHELD:
                if _is_path(kind):
                    kind = list[str] | str if "Sequence" in str(kind) else str
                    kind = kind | None if default is None else kind
                described = Annotated[kind, Field(description=PATH_HELP.get(name, helps.get(name)))]  # type: ignore[valid-type]
                shown.append(Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=described))
        return inspect.Signature(shown)

    def __call__(self, arguments: dict[str, Any], watcher: Watcher) -> object:
        parameters = self._parameters()
        for name, value in arguments.items():
            if value and (name in ("format", "to", "model") or _is_path(parameters[name][0])):
                self._admit(name, [value] if isinstance(value, str) else value)
            elif value and name in ("instruction", "feedback"):
                self.fence.reading(named_in(value).values())
        if self.name in USE_A_THREADS_FILES:
            if arguments["thread"] is None:
                return self._stale_within_reach(arguments["client"], arguments.get("model"), watcher)
            self.fence.thread(arguments["thread"], moved=bool(arguments.get("out")))
        if self.name == "check":
            arguments = {**arguments, "text": self._text_or_file(arguments["text"])}
        ours = {"watcher": watcher, "reporter": watcher, "detach": True, "seconds": AUDIT_SECONDS}
        result = getattr(agency, self.name)(**arguments, **{n: ours[n] for n in ours.keys() & parameters})
        if self.name == "check":
            return _findings(result)
        if self.name == "snapshot":
            return {name: value for name, value in vars(result).items() if name != "state"}
        return {"path": str(result)} if self.name == "export" else result

    def _text_or_file(self, text: str) -> str:
        """The command takes a path here, so an assistant often gives one."""
        from agency.sources.files import TYPES

        name, suffix = text.strip(), Path(text.strip()).suffix.lower()
        if "\n" in name:
            return text
        if is_url(name) and " " not in name:
            raise InputError("check takes a text or the path of a file, and no URL. Give the page's text.")
        if not (os.path.exists(name) or (suffix and suffix in TYPES)):  # noqa: PTH110 (never raises)
            return text
        self.fence.reading([name])
        return read_document(Path(name).expanduser())

    def _admit(self, name: str, values: list[str]) -> None:
        for value in values:
            match name:
                case "out":
                    self.fence.writing(value)
                case "format" | "to":
                    self.fence.format(value)
                case "model":
                    self.fence.model(value)
                case "client":
                    self.fence.client(value)
                case _:
                    self.fence.reading([value], urls=name in ("sources", "pages", "post"))

    def _stale_within_reach(self, client: str | None, model: str | None, watcher: Watcher) -> list[object]:
        found: list[Any] = []
        for thread in [each for each in agency.list(client=client) if each.status == "done" or each.path]:
            try:
                self.fence.thread(thread.thread)
                found += agency.stale(thread.thread, model=model, reporter=watcher)
            except Outside as error:
                watcher.warn(f"Skipped. {error}")
        return found


def _findings(claims: "list[agency.Claim]") -> dict[str, object]:
    """Counts, and the sentences that need a look. Every passage of every claim would flood the assistant."""
    listed = []
    for claim in claims:
        if claim.broken_rule or claim.unnamed or not (claim.confirmed or claim.verdict == "no_claim"):
            nearest = [{"source": p.source, "text": p.text[:EXCERPT_CHARACTERS]} for p in claim.passages[:1]]
            listed.append(
                {key: value for key, value in {**vars(claim), "passages": nearest}.items() if value}
            )
    return {"sentences": len(claims), "confirmed": sum(each.confirmed for each in claims), "result": listed}


def _is_path(kind: object) -> bool:
    """By type, so that a path argument that the API gains is fenced without being listed here."""
    return "Path" in str(kind)
