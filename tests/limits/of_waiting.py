"""The limits on time in docs/running.md, databases.md and store.md, at their defaults. Each size is a delay in seconds."""
import os
import select
import socket
import sqlite3
import threading
from contextlib import closing

from of_executors import module
from trial import ATTEMPT, limit, model, server, set_variables, stored


def query(source: str, text: str) -> list[str]:
    return model(f"sources: {{db: '{source}'}}\nresources: {{y: {{sql: {{source: db, query: '{text}'}}}}}}")


def lock(file: str, seconds: int) -> str:
    database = ATTEMPT.enter_context(closing(sqlite3.connect(file, check_same_thread=False)))
    database.execute("BEGIN EXCLUSIVE")
    release = threading.Timer(seconds, database.rollback)
    ATTEMPT.callback(release.cancel)
    release.start()
    return file


def slow_server(seconds: int, before: bytes) -> str:
    """Stands between Situ and a server, and holds back the first message that has these bytes."""
    url = server()
    behind = ATTEMPT.enter_context(socket.create_connection((os.environ["PGHOST"], int(os.environ["PGPORT"]))))
    front = ATTEMPT.enter_context(socket.create_server(("127.0.0.1", 0)))
    set_variables(PGHOST="127.0.0.1", PGPORT=str(front.getsockname()[1]), PGSSLMODE="disable", PGGSSENCMODE="disable")
    over = threading.Event()
    ATTEMPT.callback(over.set)

    def relay() -> None:
        delay = seconds
        with front.accept()[0] as client:
            while message := (sender := select.select([client, behind], [], [])[0][0]).recv(1 << 16):
                if delay and before in message:
                    if over.wait(delay):
                        return
                    delay = 0
                (behind if sender is client else client).sendall(message)

    threading.Thread(target=relay, daemon=True).start()
    return url


@limit(19, "time limit of 20 s", by=6, status=1, costly=True)
def seconds_of_an_execution(n: int) -> list[str]:
    return module("#include <unistd.h>", step=f"sleep({n});")


@limit(19, "time limit of 20 s", by=6, costly=True)
def seconds_to_load_a_file(n: int) -> list[str]:
    return module(f"#include <unistd.h>\n__attribute__((constructor)) static void dawdle(void) {{ sleep({n}); }}")


@limit(14, "no answer came within 15 s", by=2, status=1, costly=True)
def seconds_of_a_query(n: int) -> list[str]:
    return query(server(), f"SELECT 1 AS y FROM pg_sleep({n})")


@limit(14, "no answer came within 15 s", by=4, status=1, costly=True)
def seconds_of_silence_after_a_query(n: int) -> list[str]:
    return query(slow_server(n, before=b"BEGIN"), "SELECT 1 AS y")


@limit(14, "is locked", by=4, status=1, costly=True)
def seconds_of_a_lock_on_a_source(n: int) -> list[str]:
    with closing(sqlite3.connect("x.sqlite")) as database:
        database.execute("CREATE TABLE x AS SELECT 1 AS y")
    return query(lock("x.sqlite", n), "SELECT y FROM x")


@limit(8, "timeout expired", by=4, status=1, costly=True)
def seconds_to_connect(n: int) -> list[str]:
    return query(slow_server(n, before=b"user"), "SELECT 1 AS y")


@limit(29, "locked by another program for 30 s", by=4, costly=True)
def seconds_of_a_lock_on_a_store(n: int) -> list[str]:
    return ["export", lock(stored(model("resources: {x: 1}")), n)]


@limit(118, "did not answer for 120 s", by=6, status=1, costly=True)
def seconds_of_silence_in_publishing(n: int) -> list[str]:
    return ["publish", stored(model("resources: {x: 1}")), slow_server(n, before=b"BEGIN")]
