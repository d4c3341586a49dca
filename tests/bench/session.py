"""session.py DIRECTORY hold|select: one PostgreSQL session that outlives its clients.

pgbench always connects anew, and a new backend pays a page fault for each buffer that it touches.
"hold" connects, reads the whole table, and hands the connection to each "select" that asks.
"""

import os
import random
import signal
import socket
import struct
import sys
import time

ROWS = 8_000_000
SELECTS = 20_000


def await_answer(server: socket.socket) -> None:
    answer = b""
    while not answer.endswith(b"Z\0\0\0\5I"):
        more = server.recv(65536)
        if not more or (answer + more).startswith(b"E"):
            raise ConnectionError(answer + more)
        answer += more


def query(server: socket.socket, text: str) -> None:
    server.sendall(b"Q" + struct.pack("!I", len(text) + 5) + text.encode() + b"\0")
    await_answer(server)


def connect() -> socket.socket:
    while True:
        server = socket.socket(socket.AF_UNIX)
        try:
            server.connect(".s.PGSQL.5432")
            server.sendall(struct.pack("!II", 23, 3 << 16) + b"user\0postgres\0\0")
            await_answer(server)
            return server
        except OSError:
            time.sleep(0.02)


def hold() -> None:
    server = connect()
    # By the index, since a sequential scan would keep to a small ring of buffers.
    query(server, "set enable_seqscan = off; set max_parallel_workers_per_gather = 0")
    query(server, "set enable_bitmapscan = off; set jit = off")
    query(server, "select sum(abalance) from pgbench_accounts where aid > 0")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with socket.create_server("session", family=socket.AF_UNIX) as listener:
        try:
            while True:
                socket.send_fds(listener.accept()[0], [b"."], [server.fileno()])
        finally:
            os.unlink("session")


def select() -> None:
    holder = socket.socket(socket.AF_UNIX)
    holder.connect("session")
    server = socket.socket(fileno=socket.recv_fds(holder, 1, 1)[1][0])
    for aid in random.Random(1).choices(range(1, ROWS), k=SELECTS):
        query(server, f"select abalance from pgbench_accounts where aid = {aid}")


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    {"hold": hold, "select": select}[sys.argv[2]]()
