"""The program that `Engine` starts: it loads the model in a folder, and answers a JSON line with another."""

import json
import os
import queue
import signal
import sys
import threading
from typing import Any

from agency.models.embedded.rambling import before_loop


def main(folder: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "w")
    # Whatever the engine prints must not be taken for a reply.
    os.dup2(2, 1)
    requests: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    try:
        runner = _load(folder)
        print("{}", file=replies, flush=True)
        while True:
            print(json.dumps(_generate(runner, *json.loads(requests.get()))), file=replies, flush=True)
    # A Rust panic arrives as a BaseException.
    except BaseException as error:
        print(json.dumps({"error": str(error) or type(error).__name__}), file=replies, flush=True)
        raise


def _listen(requests: queue.SimpleQueue[str]) -> None:
    for line in sys.stdin:
        requests.put(line)
    # The pipe closes however the parent dies, so this process never outlives it for long.
    os._exit(0)


def _load(folder: str) -> Any:
    import mistralrs

    which: Any = mistralrs.Which.Plain(model_id=folder, dtype=mistralrs.ModelDType.F32)
    # A prefix cache would make a reply depend on the calls before it.
    return mistralrs.Runner(which, in_situ_quant="Q8_0", token_source="none", max_seqs=1, prefix_cache_n=0)


def _generate(runner: Any, system: str, user: str, max_tokens: int, schema: str | None) -> dict[str, Any]:
    import mistralrs

    request = mistralrs.ChatCompletionRequest(
        model="default",
        messages=[
            {"role": role, "content": text} for role, text in (("system", system), ("user", user)) if text
        ],
        max_tokens=max_tokens,
        temperature=0,
        top_k=1,
        enable_thinking=False,
        grammar=schema,
        grammar_type="json_schema" if schema else None,
        # Token by token, so that a loop is cut short.
        stream=True,
    )
    reply: dict[str, Any] = {"text": "", "finish": "length", "input_tokens": None, "output_tokens": 0}
    for chunk in runner.send_chat_completion_request(request):
        choice = chunk.choices[0]
        reply["text"] += choice.delta.content or ""
        reply["finish"] = choice.finish_reason or reply["finish"]
        reply["output_tokens"] += 1
        if usage := chunk.usage:
            reply |= {"input_tokens": usage.prompt_tokens, "output_tokens": usage.completion_tokens}
        if not schema and (kept := before_loop(reply["text"])) is not None:
            return reply | {"text": kept, "finish": "length"}
    return reply


if __name__ == "__main__":
    main(sys.argv[1])
