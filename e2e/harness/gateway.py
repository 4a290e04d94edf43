"""A proxy before the API server that holds requests at chosen moments, so that a race happens every time."""

import contextlib
import json
import ssl
import threading
from collections.abc import Callable, Iterator
from http.client import HTTPResponse
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self
from urllib.parse import parse_qs, urlsplit

from harness.api import CONNECTION_ERRORS
from harness.control_plane import ControlPlane
from harness.protobuf import MEDIA_TYPE, error_frame, read_frames
from harness.wait import wait_for

_REFUSALS = {"throttle": (429, "TooManyRequests"), "forbid": (403, "Forbidden"), "fail": (500, "InternalError")}


class Gate:
    """Lets everything through until it is closed."""

    def __init__(self) -> None:
        self._open = threading.Event()
        self._open.set()
        self._held: list[str] = []

    def close(self) -> None:
        self._held = []
        self._open.clear()

    def open(self) -> None:
        self._open.set()

    def wait_holding(self, count: int = 1) -> list[str]:
        """Returns the names of what it holds."""
        wait_for(f"{count} held at the gate", lambda: len(self._held) >= count)
        return list(self._held)

    def go_through(self, name: str) -> None:
        if not self._open.is_set():
            self._held.append(name)
            self._open.wait()


class Gateway(ThreadingHTTPServer):
    """Serves inside a `with` block, to a shim that is given `kubeconfig`. The real API server still decides all."""

    request_queue_size = 512

    def __init__(self, plane: ControlPlane) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.api = plane.api
        self.kubeconfig = plane.write_kubeconfig("gateway", cluster={"server": f"https://127.0.0.1:{self.server_port}"})
        self.bindings = Gate()  # Before the API server sees them.
        self.binding_answers = Gate()  # After it has carried them out.
        self.evictions = Gate()
        self.events = {"pods": Gate(), "nodes": Gate()}
        self.binding_faults: list[str] = []  # For the next bindings: one of _REFUSALS, or "lose answer".
        self.faults: list[str] = []  # The same for the next requests of any kind.
        self.bindings_seen: list[tuple[str, str, str]] = []  # The pod's name and UID, and the node.
        self.failing: str | None = None  # Requests with this in their path get 500.
        self.statuses: dict[str, int] = {}  # The API server's last answer for each path.
        self.expiries = 0
        self.throttle_reads = False
        self.passed_headers = ["Accept", "Authorization", "Content-Type"]
        self.media_types: dict[str, str] = {}  # Of the last watch of each resource.
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(plane.serving.certificate, plane.serving.key)
        self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        for gate in (self.bindings, self.binding_answers, self.evictions, *self.events.values()):
            gate.open()
        self.shutdown()
        self.server_close()

    def expire_watches(self) -> None:
        """Each open watch gets "410 Expired" in place of its next event."""
        self.expiries += 1


def _status(code: int, reason: str) -> dict[str, object]:
    message = f"{reason} by the test's gateway"
    return {
        "kind": "Status",
        "apiVersion": "v1",
        "status": "Failure",
        "code": code,
        "reason": reason,
        "message": message,
    }


def _take(faults: list[str]) -> str | None:
    try:
        return faults.pop(0)
    except IndexError:
        return None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Gateway

    def log_message(self, *_: object) -> None:
        pass

    def handle(self) -> None:
        # Tests kill both ends.
        with contextlib.suppress(*CONNECTION_ERRORS):
            super().handle()

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if url.path.endswith("/eviction"):
            self.server.evictions.go_through(url.path)
        if self.server.failing and self.server.failing in url.path:
            self._pass_on(body, "fail")
        elif url.path.endswith("/binding"):
            self._bind(body)
        elif self.server.throttle_reads and self.command == "GET":
            self._answer(429, json.dumps(_status(429, "TooManyRequests")).encode())
        elif "watch" in parse_qs(url.query):
            if fault := _take(self.server.faults):
                self._pass_on(body, fault)
            else:
                self._watch(url.path.rpartition("/")[2])
        else:
            self._pass_on(body, _take(self.server.faults))

    do_DELETE = do_PATCH = do_POST = do_PUT = do_GET

    @contextlib.contextmanager
    def _forward(self, body: bytes) -> Iterator[HTTPResponse]:
        headers = {key: self.headers[key] for key in self.server.passed_headers if key in self.headers}
        with contextlib.closing(self.server.api.connect(timeout=None)) as connection:
            connection.request(self.command, self.path, body or None, headers)
            yield connection.getresponse()

    def _answer(self, status: int, body: bytes, media_type: str = "application/json") -> None:
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(body)))
        if status == 429:
            self.send_header("Retry-After", "1")
        self.end_headers()
        self.wfile.write(body)

    def _bind(self, body: bytes) -> None:
        binding = json.loads(body)
        name = binding["metadata"]["name"]
        self.server.bindings_seen.append((name, binding["metadata"].get("uid", ""), binding["target"]["name"]))
        self.server.bindings.go_through(name)
        fault = _take(self.server.binding_faults) or _take(self.server.faults)
        self._pass_on(body, fault, lambda: self.server.binding_answers.go_through(name))

    def _pass_on(self, body: bytes, fault: str | None, before_answer: Callable[[], None] = lambda: None) -> None:
        if fault in _REFUSALS:
            code, reason = _REFUSALS[fault]
            self._answer(code, json.dumps(_status(code, reason)).encode())
            return
        with self._forward(body) as response:
            self.server.statuses[urlsplit(self.path).path] = response.status
            before_answer()
            if fault == "lose answer":
                self.close_connection = True
            else:
                self._answer(response.status, response.read(), response.getheader("Content-Type", ""))

    def _watch(self, resource: str) -> None:
        expiries = self.server.expiries
        with self._forward(b"") as response:
            media_type = self.server.media_types[resource] = response.getheader("Content-Type", "")
            framed = response.status == 200 and media_type.startswith(MEDIA_TYPE)
            self.send_response(response.status)
            self.send_header("Content-Type", media_type)
            self.send_header("Transfer-Encoding", "chunked")
            self.send_header("Connection", "close")
            self.end_headers()
            for event in read_frames(response) if framed else response:
                self.server.events.get(resource, Gate()).go_through(resource)
                if expiries != self.server.expiries:
                    line = json.dumps({"type": "ERROR", "object": _status(410, "Expired")}).encode() + b"\n"
                    self._chunk(error_frame(410, "Expired") if framed else line)
                    break
                self._chunk(event)
            self._chunk(b"")

    def _chunk(self, data: bytes) -> None:
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
