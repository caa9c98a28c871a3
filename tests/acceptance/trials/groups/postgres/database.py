"""A database for one trial, and a relay that can fail."""

import os
import secrets
import select
import socket
import socketserver
import struct
import subprocess
import threading
from contextlib import suppress
from urllib.parse import parse_qs, urlsplit

from support.rig import Rig
from support.server import running
from support.verdicts import expect


class Database:
    """A role and a database of its own on the throwaway server, as the rig's history."""

    def __init__(self, rig: Rig) -> None:
        self.server = os.environ.get("SETTLE_TEST_POSTGRESQL", "")
        expect(
            self.server,
            "SETTLE_TEST_POSTGRESQL is not set: run this group under scripts/with-postgres",
        )
        self.name, self.folder = (
            f"trial_{secrets.token_hex(6)}",
            parse_qs(urlsplit(self.server).query)["host"][0],
        )
        self.execute(f"CREATE ROLE {self.name} LOGIN")
        rig.callback(self.execute, f"DROP ROLE {self.name}")
        self.execute(f"CREATE DATABASE {self.name} OWNER {self.name} TEMPLATE template0")
        rig.callback(self.execute, f"DROP DATABASE {self.name} WITH (FORCE)")
        rig.history = f"postgresql://{self.name}@/{self.name}?host={self.folder}"

    def execute(self, statement: str) -> None:
        subprocess.run(
            ["psql", "-qX", self.server, "-c", statement],
            check=True,
            capture_output=True,
            timeout=60,
        )


class Relay(socketserver.ThreadingTCPServer):
    """Stands between the rig and its database.

    While `is_silent`, it takes connections and bytes, and passes none.
    """

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, rig: Rig, database: Database) -> None:
        super().__init__(("127.0.0.1", 0), _Link)
        self.upstream = f"{database.folder}/.s.PGSQL.5432"
        self.links: dict[socket.socket, socket.socket] = {}  # from the client's end to the server's
        self.lock = threading.Lock()
        self.is_silent = False
        where = f"127.0.0.1:{rig.enter_context(running(self))}/{database.name}"
        rig.history = f"postgresql://{database.name}@{where}?sslmode=disable&gssencmode=disable"

    def drop(self) -> None:
        for near in list(self.links):
            with suppress(OSError):
                near.shutdown(socket.SHUT_RDWR)

    def borrow(self, query: str) -> list[bytes]:
        """Runs a query in each idle database session, as a pooler's next client would.

        Gives the raw replies.
        """
        replies = []
        with self.lock:
            for far in self.links.values():
                far.sendall(b"Q" + struct.pack(">I", len(query) + 5) + query.encode() + b"\0")
                reply = b""
                while reply[-6:-1] != b"Z\0\0\0\5" and (piece := far.recv(65536)):
                    reply += piece
                replies.append(reply)
        return replies


class _Link(socketserver.BaseRequestHandler):
    server: Relay

    def handle(self) -> None:
        with socket.socket(socket.AF_UNIX) as far, suppress(OSError):
            far.settimeout(20)
            far.connect(self.server.upstream)
            with self.server.lock:
                self.server.links[self.request] = far
            try:
                while self.pass_on(self.request, far):
                    pass
            finally:
                with self.server.lock:
                    del self.server.links[self.request]

    def pass_on(self, near: socket.socket, far: socket.socket) -> bool:
        ends = [near] if self.server.is_silent else [near, far]
        select.select(ends, [], [])
        with self.server.lock:  # a borrower may have taken what was there, so ask again
            for source in select.select(ends, [], [], 0)[0]:
                if not (piece := source.recv(65536)):
                    return False
                if not self.server.is_silent:
                    (far if source is near else near).sendall(piece)
        return True
