"""Starts llama.cpp's server on loopback."""

import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

from real_server.model import Model, as_gguf
from support.command import KEY

WINDOW = 4096
PATIENCE_SECONDS = 30  # for a server to start, or for one turn


def is_ready(port: int) -> bool:
    try:
        with closing(HTTPConnection("127.0.0.1", port, timeout=1)) as connection:
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
    except OSError:
        return False


@contextmanager
def serve(program: Path, model: Model) -> Iterator[str]:
    """Starts a server, and yields its URL once it is ready."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address = ["--host", "127.0.0.1", "--port", str(port), "--api-key", KEY, "--offline"]
    command = [str(program), "-m", "m.gguf", "-c", str(WINDOW), "-np", "1", "-t", "1", *address]
    # A space before the generation prompt would keep the server from using any schema's grammar.
    command += ["--override-kv", "tokenizer.ggml.add_space_prefix=bool:false"]
    with (
        tempfile.TemporaryDirectory() as home,
        tempfile.TemporaryFile("w+", errors="replace") as log,
    ):
        Path(home, "m.gguf").write_bytes(as_gguf(model))
        server = subprocess.Popen(command, env={"HOME": home}, cwd=home, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not is_ready(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    sys.exit(f"{log.read()[-2000:]}the server did not start")
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()
            server.wait()
