"""Starts the command by forking an interpreter that has done the slow imports.

It is still a real process, with its own pid, signals, environment, folder and pipes.
"""

import atexit
import gc
import importlib
import json
import os
import runpy
import select
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache

PRELOADED = (
    *("langgraph.graph", "langgraph.checkpoint.sqlite", "langgraph.checkpoint.postgres", "procrastinate"),
    *("langchain_groq", "groq.resources", "httpx", "httpcore", "trafilatura", "chardet", "dotenv"),
    *("jinja2", "markdown_it", "typer", "rich.live", "rich.table", "filelock"),
    *("agency.api.run", "agency.workflow"),
)


class Forked:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, arguments, env, cwd):
        self.args, self.returncode = arguments, None
        (stdin, to_stdin), (from_stdout, stdout), (from_stderr, stderr) = os.pipe(), os.pipe(), os.pipe()
        self._line, far_end = socket.socketpair()
        theirs = [stdin, stdout, stderr, far_end.detach()]
        socket.send_fds(_server(env.get("PYTHONHASHSEED", "random")), [b"!"], theirs)
        for descriptor in theirs:
            os.close(descriptor)
        self.stdin = os.fdopen(to_stdin, "w", encoding="utf-8")
        self.stdout, self.stderr = (os.fdopen(end, encoding="utf-8") for end in (from_stdout, from_stderr))
        self._line.sendall(json.dumps([arguments, env, os.path.realpath(cwd or ".")]).encode() + b"\n")
        self.pid = int(self._line.recv(8))

    def poll(self, timeout=0):
        if self.returncode is None and select.select([self._line], [], [], timeout)[0]:
            self.returncode = int(self._line.recv(8))
        return self.returncode

    def wait(self, timeout=None):
        if self.poll(timeout) is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def communicate(self, text, timeout):
        with ThreadPoolExecutor() as pool:
            pool.submit(self._feed, text or "")
            reads = [pool.submit(str if pipe.closed else pipe.read) for pipe in (self.stdout, self.stderr)]
            try:
                self.wait(timeout)
            finally:
                self.kill()
        return [read.result() for read in reads]

    def _feed(self, text):
        with suppress(BrokenPipeError), self.stdin:
            self.stdin.write(text)

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.wait()
        for end in (self.stdin, self.stdout, self.stderr, self._line):
            end.close()


@cache
def _server(hash_seed):
    """Forks share their order of sets, so each seed that a test asks for has a server of its own."""
    ours, theirs = socket.socketpair()
    kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH")}
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", __file__, str(theirs.fileno())],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=[theirs.fileno()],
            env={**kept, "PYTHONHASHSEED": hash_seed, "LC_ALL": "C.UTF-8"},
            cwd="/",
        )
    assert (said := process.stdout.readline()) == b"ready\n", said + process.stdout.read()
    atexit.register(lambda: (ours.close(), process.communicate()))
    return ours


def _serve(requests):
    """Returns only in a process that is to be the command."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while descriptors := socket.recv_fds(requests, 1, 4)[1]:
        if os.fork() == 0:
            requests.close()
            return _become(*descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
    os._exit(0)


def _become(stdin, stdout, stderr, line):
    """Only a parent can learn how a process ended, so one stays behind to report it."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    with socket.socket(fileno=line) as line, line.makefile("rb") as request:
        sys.argv[1:], env, cwd = json.loads(request.readline())
        if pid := os.fork():
            for descriptor in (stdin, stdout, stderr, 1, 2):
                os.close(descriptor)
            with suppress(OSError):
                line.sendall(b"%8d" % pid)
                line.sendall(b"%8d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
            os._exit(0)
    for number, descriptor in enumerate((stdin, stdout, stderr)):
        os.dup2(descriptor, number)
        os.close(descriptor)
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)


if __name__ == "__main__":
    gc.disable()
    for name in PRELOADED:
        importlib.import_module(name)
    gc.freeze()
    gc.enable()
    print("ready", flush=True)
    _serve(socket.socket(fileno=int(sys.argv[1])))
    runpy.run_module("agency", run_name="__main__", alter_sys=True)
