"""Stands between Berth and a pod's handover port, so that a test can keep a live move in one phase."""

import contextlib
import http.client
import socketserver
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler

from harness.api import CONNECTION_ERRORS
from harness.wait import TIMEOUT, wait_for

Answer = tuple[int, bytes, dict[str, str]]


class Holds:
    """What all the gates of a cluster do, and have seen."""

    def __init__(self) -> None:
        # Each call's verb and headers, as it arrives.
        self.calls: list[tuple[str, dict[str, str]]] = []
        # By verb: answers that are given in the pod's place.
        self.answers: dict[str, Answer] = {}
        self._verb = ""
        self._holding = False
        self._released = threading.Event()

    def hold(self, verb: str) -> None:
        """Until `release`, such calls do not reach their pod."""
        self._released = threading.Event()
        self._holding = False
        self._verb = verb

    def wait_held(self) -> None:
        wait_for(f"a call to {self._verb}", lambda: self._holding)

    def release(self) -> None:
        self._verb = ""
        self._released.set()

    def admit(self, verb: str, headers: dict[str, str]) -> None:
        self.calls.append((verb, headers))
        if verb == self._verb:
            self._holding = True
            self._released.wait()


class Gate(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True

    def __init__(self, address: str, port: int, pod_port: int, holds: Holds) -> None:
        super().__init__((address, port), _Relay)
        self.pod = f"{address}:{pod_port}"
        self.holds = holds
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class _Relay(BaseHTTPRequestHandler):
    server: Gate

    def do_POST(self) -> None:
        verb = self.path.partition("?")[0].rpartition("/")[2]
        call = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.holds.admit(verb, dict(self.headers))
        status, body, headers = self.server.holds.answers.get(verb) or self._forward(call)
        with contextlib.suppress(OSError):
            self.send_response_only(status)
            for name, value in {"Content-Length": str(len(body)), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def _forward(self, call: bytes) -> Answer:
        with contextlib.closing(http.client.HTTPConnection(self.server.pod, timeout=TIMEOUT)) as connection:
            try:
                connection.request("POST", self.path, call, dict(self.headers))
                answer = connection.getresponse()
                return answer.status, answer.read(), {}
            except CONNECTION_ERRORS as error:
                return HTTPStatus.BAD_GATEWAY, str(error).encode(), {}
