"""A key-value server that can be moved live. It implements docs/handover.md with Python's standard library.

    PUT /keys/KEY   stores the body        GET /keys/KEY   returns it
    GET /keys       lists the keys         GET /healthz    answers in every role

Its state is an append-only log, so a standby copies it by asking for the bytes that it lacks.
"""

import argparse
import contextlib
import hmac
import http.client
import json
import os
import signal
import socket
import struct
import sys
import threading
import time
from dataclasses import asdict, dataclass, field
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

MAX_BODY_BYTES = 16 << 20
CHUNK_BYTES = 4 << 20
# A standby that needed no more than this in one round is close enough for the source to pause.
CAUGHT_UP_BYTES = 256 << 10
# Berth gives a call five seconds.
WORK_SECONDS = 2.0
REMEMBERED_MOVES = 100
RECORD_HEAD = struct.Struct(">II")


class Refusal(Exception):
    def __init__(self, status: HTTPStatus, why: str) -> None:
        super().__init__(why)
        self.status = status


class Log:
    """The values in memory, and every write in a file that outlives the process. Not thread-safe."""

    def __init__(self, path: Path) -> None:
        self.values: dict[bytes, bytes] = {}
        self._file = path.open("a+b", buffering=0)
        self._partial = b""
        self.size = 0
        while chunk := self.read(self.size):
            self._apply(chunk)
        # A write that a kill has cut short was never acknowledged.
        self.size -= len(self._partial)
        self._partial = b""
        self._file.truncate(self.size)

    def put(self, key: bytes, value: bytes) -> None:
        self.append(RECORD_HEAD.pack(len(key), len(value)) + key + value)

    def append(self, chunk: bytes) -> None:
        """The chunk may end within a record."""
        if self._file.write(chunk) != len(chunk):
            self._file.truncate(self.size)
            raise Refusal(HTTPStatus.INSUFFICIENT_STORAGE, "the volume is full")
        self._apply(chunk)

    def read(self, offset: int) -> bytes:
        return os.pread(self._file.fileno(), CHUNK_BYTES, offset)

    def _apply(self, chunk: bytes) -> None:
        self.size += len(chunk)
        data, start = self._partial + chunk, 0
        while len(data) - start >= RECORD_HEAD.size:
            key_bytes, value_bytes = RECORD_HEAD.unpack_from(data, start)
            key = start + RECORD_HEAD.size
            end = key + key_bytes + value_bytes
            if end > len(data):
                break
            self.values[data[key : key + key_bytes]] = data[key + key_bytes : end]
            start = end
        self._partial = data[start:]


@dataclass
class Standing:
    """What the pod must still know after its container restarts: above all, that it is paused."""

    pod_uid: str
    role: str
    # The move that has paused it, or whose last write it has copied.
    migration: str = ""
    undone: list[str] = field(default_factory=list)


class Store:
    """The log, and the pod's part in a handover. Safe on any thread."""

    def __init__(self, directory: Path, pod_uid: str, role: str, secret: str) -> None:
        self.secret = secret
        self._lock = threading.Lock()
        self._copy_lock = threading.Lock()
        self._log = Log(directory / "log")
        self._standing_file = directory / "standing.json"
        self.standing = Standing(pod_uid, role)
        if self._standing_file.exists():
            stored = Standing(**json.loads(self._standing_file.read_text()))
            if stored.pod_uid == pod_uid:
                self.standing = stored

    def put(self, key: bytes, value: bytes) -> None:
        with self._lock:
            self._require_active()
            self._log.put(key, value)

    def get(self, key: bytes) -> bytes:
        with self._lock:
            self._require_active()
            if key not in self._log.values:
                raise Refusal(HTTPStatus.NOT_FOUND, "there is no such key")
            return self._log.values[key]

    def list_keys(self) -> list[str]:
        with self._lock:
            self._require_active()
            return [key.decode(errors="replace") for key in self._log.values]

    def read_log(self, offset: int) -> bytes:
        with self._lock:
            return self._log.read(offset)

    def copy(self, source: dict[str, Any]) -> bool:
        """Whether it is nearly level with the source."""
        return self._pull(source, enough=CAUGHT_UP_BYTES)

    def pause(self, migration: str) -> str:
        """Returns the mark. Every acknowledged write lies before it, since writes take the same lock."""
        with self._lock:
            standing = self.standing
            if migration in standing.undone:
                raise Refusal(HTTPStatus.CONFLICT, "this move has been undone")
            if standing.role == "active":
                self._become("paused", migration)
            elif (standing.role, standing.migration) != ("paused", migration):
                raise Refusal(HTTPStatus.CONFLICT, f"this pod is {standing.role} for another move")
            return str(self._log.size)

    def finish(self, migration: str, source: dict[str, Any], mark: str) -> bool:
        """Whether it has every write up to the mark."""
        if self._log.size < int(mark):
            self._pull(source, enough=CHUNK_BYTES - 1)
        with self._lock:
            if self._log.size < int(mark):
                return False
            if self.standing.role == "standby":
                self._become("standby", migration)
            return True

    def activate(self, migration: str) -> None:
        with self._lock:
            if self.standing.migration != migration or self.standing.role == "paused":
                raise Refusal(HTTPStatus.CONFLICT, "this pod has not finished copying for this move")
            self._become("active", migration)

    def resume(self, migration: str) -> None:
        with self._lock:
            standing = self.standing
            # Its call to pause may still be on its way.
            if migration not in standing.undone:
                standing.undone = [*standing.undone, migration][-REMEMBERED_MOVES:]
            if (standing.role, standing.migration) == ("paused", migration):
                self._become("active", "")
            else:
                self._become(standing.role, standing.migration)

    def _require_active(self) -> None:
        # Reads too: a paused pod cannot tell whether its successor has taken writes.
        if self.standing.role != "active":
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, f"this pod is {self.standing.role}; try again")

    def _become(self, role: str, migration: str) -> None:
        standing = Standing(self.standing.pod_uid, role, migration, self.standing.undone)
        draft = self._standing_file.with_suffix(".new")
        draft.write_text(json.dumps(asdict(standing)))
        draft.replace(self._standing_file)
        self.standing = standing

    def _pull(self, source: dict[str, Any], enough: int) -> bool:
        """Fetches the source's log until one answer has at most `enough` bytes. False if time runs out first."""
        deadline = time.monotonic() + WORK_SECONDS
        connection = http.client.HTTPConnection(source["address"], timeout=WORK_SECONDS)
        with self._copy_lock, contextlib.closing(connection):
            while time.monotonic() < deadline:
                call = json.dumps({"migration": "", "podUID": source["podUID"], "offset": self._log.size}).encode()
                try:
                    connection.request("POST", "/berth/v1/log", call, {"Authorization": f"Bearer {self.secret}"})
                    answer = connection.getresponse()
                    chunk = answer.read()
                except (OSError, http.client.HTTPException) as error:
                    raise Refusal(HTTPStatus.BAD_GATEWAY, f"the source does not answer: {error}") from error
                if answer.status != HTTPStatus.OK:
                    raise Refusal(HTTPStatus.BAD_GATEWAY, f"the source answers {answer.status}")
                with self._lock:
                    if self.standing.role != "standby":
                        raise Refusal(HTTPStatus.CONFLICT, "this pod is no standby")
                    self._log.append(chunk)
                if len(chunk) <= enough:
                    return True
        return False


class Server(ThreadingHTTPServer):
    def __init__(self, host: str, port: int, store: Store) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self.store = store
        super().__init__((host, port), Handler)

    def server_bind(self) -> None:
        # The base class would also look the address up in DNS, which can take seconds.
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.socket.bind(self.server_address)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def serve(self) -> None:
        try:
            status, body = self.route(urlsplit(self.path).path, self.read_body())
        except Refusal as refusal:
            status, body = refusal.status, str(refusal).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        if status >= HTTPStatus.BAD_REQUEST:
            # The client's next connection may reach the pod that has taken over.
            self.send_header("Connection", "close")
        with contextlib.suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_PUT = do_POST = serve

    def read_body(self) -> bytes:
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or int(length) > MAX_BODY_BYTES:
            raise Refusal(HTTPStatus.BAD_REQUEST, f"Content-Length must be from 0 to {MAX_BODY_BYTES}")
        body = self.rfile.read(int(length))
        if len(body) < int(length):
            raise Refusal(HTTPStatus.BAD_REQUEST, "the body is cut short")
        return body

    def route(self, path: str, body: bytes) -> tuple[HTTPStatus, bytes]:
        store = self.server.store
        folder, _, name = path.rpartition("/")
        match self.command, folder, name:
            case "GET", "", "healthz":
                return HTTPStatus.OK, store.standing.role.encode()
            case "GET", "", "keys":
                return HTTPStatus.OK, json.dumps(store.list_keys()).encode()
            case "GET", "/keys", key:
                return HTTPStatus.OK, store.get(unquote(key).encode())
            case "PUT", "/keys", key:
                store.put(unquote(key).encode(), body)
                return HTTPStatus.OK, b""
            case "POST", "/berth/v1", verb:
                try:
                    return self.hand_over(verb, body)
                except (KeyError, TypeError, ValueError, OverflowError) as error:
                    raise Refusal(HTTPStatus.BAD_REQUEST, f"the call is malformed: {error!r}") from error
        raise Refusal(HTTPStatus.NOT_FOUND, "there is no such route")

    def hand_over(self, verb: str, body: bytes) -> tuple[HTTPStatus, bytes]:
        store = self.server.store
        shown = self.headers.get("Authorization", "").encode()
        if not store.secret or not hmac.compare_digest(shown, f"Bearer {store.secret}".encode()):
            raise Refusal(HTTPStatus.UNAUTHORIZED, "the secret is wrong")
        call = json.loads(body)
        # An address may have passed to another pod of the same workload.
        if call["podUID"] != store.standing.pod_uid:
            raise Refusal(HTTPStatus.MISDIRECTED_REQUEST, "the call is meant for another pod")
        migration, done = str(call["migration"]), True
        match verb:
            case "log":
                return HTTPStatus.OK, store.read_log(max(int(call["offset"]), 0))
            case "pause":
                return HTTPStatus.OK, json.dumps({"mark": store.pause(migration)}).encode()
            case "copy":
                done = store.copy(call["source"])
            case "finish":
                done = store.finish(migration, call["source"], call["mark"])
            case "activate":
                store.activate(migration)
            case "resume":
                store.resume(migration)
            case _:
                raise Refusal(HTTPStatus.NOT_FOUND, "there is no such call")
        return HTTPStatus.OK if done else HTTPStatus.ACCEPTED, b"{}"

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        if self.command == "POST":
            super().log_request(code, size)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    parser.add_argument("--port", type=int, default=8080, help="default: %(default)s")
    parser.add_argument("--data", type=Path, required=True, help="a directory that no other running pod uses")
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        store = Store(
            arguments.data,
            pod_uid=os.environ.get("BERTH_HANDOVER_POD_UID", ""),
            role=os.environ.get("BERTH_HANDOVER_ROLE", "active"),
            secret=os.environ.get("BERTH_HANDOVER_SECRET", ""),
        )
        Server(arguments.host, arguments.port, store).serve_forever()
    except OSError as error:
        sys.exit(f"store: {error}")


if __name__ == "__main__":
    main()
