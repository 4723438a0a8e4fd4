"""A private Postgres server on loopback, and the fixtures that give a test a database in it."""

import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.parse import quote

import psycopg
import pytest

PASSWORD = "s3cret-Hunter2"
START_TRIES = 5


def find_programs():
    """The folder that holds initdb and postgres, if any does."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    initdb = debian[-1] if debian else shutil.which("initdb")
    return Path(initdb).resolve().parent if initdb else None


class Postgres:
    def __init__(self, programs):
        self._programs = programs
        # Not under pytest's folder, which the postgres user may not enter.
        self._folder = Path(tempfile.mkdtemp(prefix="agency-postgres-"))
        self._as_owner = {"cwd": self._folder}
        self._process = None
        if os.geteuid() == 0:
            # Postgres refuses to run as root.
            user = "postgres" if any(each.pw_name == "postgres" for each in pwd.getpwall()) else "nobody"
            shutil.chown(self._folder, user)
            self._as_owner["user"] = user

    def __enter__(self):
        (self._folder / "password").write_text(PASSWORD)
        (self._folder / "password").chmod(0o644)
        options = "-D data -U agency -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync"
        subprocess.run(
            [self._programs / "initdb", *options.split()],
            check=True,
            stdout=subprocess.DEVNULL,
            **self._as_owner,
        )
        # Another process may take the port between our finding it and the server's binding it.
        for _ in range(START_TRIES):
            with socket.create_server(("127.0.0.1", 0)) as probe:
                self.port = probe.getsockname()[1]
            if self._launch():
                return self
        raise AssertionError((self._folder / "log").read_text())

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        assert self._launch(), (self._folder / "log").read_text()

    def stop(self):
        """As a crash would: no checkpoint, and every connection is cut."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait(60)

    def url(self, database, user="agency", password=PASSWORD):
        return f"postgresql://{user}:{quote(password, safe='')}@127.0.0.1:{self.port}/{database}"

    def new_database(self, options=""):
        name = f"test_{secrets.token_hex(6)}"
        query(self.url("postgres"), f"CREATE DATABASE {name} {options}")
        return name

    def _launch(self):
        settings = ["listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off", "autovacuum=off"]
        command = [self._programs / "postgres", "-D", "data", "-p", str(self.port)]
        with (self._folder / "log").open("ab") as log:
            self._process = subprocess.Popen(
                [*command, *(f"--{setting}" for setting in settings)],
                stdout=log,
                stderr=log,
                **self._as_owner,
            )
        while self._process.poll() is None:
            try:
                query(f"{self.url('postgres')}?connect_timeout=2", "SELECT 1")
            except psycopg.OperationalError:
                time.sleep(0.05)
            else:
                return True
        return False


def query(url, sql, *values):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(sql, values or None)
        return cursor.fetchall() if cursor.description else None


@pytest.fixture(scope="session")
def postgres():
    """One server for each test process, so that a test may restart it."""
    if (programs := find_programs()) is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("Postgres is not installed: there is no initdb in /usr/lib/postgresql or on PATH.")
    with Postgres(programs) as server:
        yield server


@pytest.fixture
def database(postgres, monkeypatch):
    """The URL of an empty database, which AGENCY_STORE names."""
    name = postgres.new_database()
    monkeypatch.setenv("AGENCY_STORE", postgres.url(name))
    yield postgres.url(name)
    query(postgres.url("postgres"), f"DROP DATABASE {name} WITH (FORCE)")
