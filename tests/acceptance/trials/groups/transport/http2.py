"""Starts the server of HTTP/2 and TLS."""

import select
import subprocess

from support.dialects import CHAT
from support.rig import Rig
from support.verdicts import expect
from trials.kit.hosts import PROGRAMS


class Http2Server:
    """programs/h2_server.mjs as the rig's server, with a certificate of its own."""

    def __init__(self, rig: Rig, *script: str) -> None:
        key, self.certificate = str(rig.home / "key.pem"), str(rig.home / "certificate.pem")
        request = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 "
            "-subj /CN=trial"
        )
        files = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", self.certificate]
        subprocess.run([*request.split(), *files], check=True, capture_output=True)
        program = ["node", str(PROGRAMS / "h2_server.mjs"), key, self.certificate, *script]
        self.process = rig.enter_context(
            subprocess.Popen(program, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        )
        rig.callback(self.process.kill)
        assert self.process.stdout
        expect(
            select.select([self.process.stdout], [], [], 30)[0], "the HTTP/2 server does not start"
        )
        rig.url, rig.dialect, rig.model = (
            f"https://127.0.0.1:{int(self.process.stdout.readline())}",
            CHAT,
            "mock",
        )

    def stop(self) -> list[str]:
        """Gives the HTTP version of each request, of which the first has to be 2."""
        versions = self.process.communicate(timeout=30)[0].decode().split()
        expect(versions[:1] == ["2.0"], f"the first request was not HTTP/2: {versions}")
        return versions
