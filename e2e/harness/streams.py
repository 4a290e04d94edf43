"""Clients for the core's event stream, and for metrics."""

import base64
import http.client
import json
import os
import re
import socket
import ssl

from harness.api import Json
from harness.berth import Server
from harness.wait import TIMEOUT

STREAM = "/ws/v1/events/stream"


class Lines:
    """An endless answer of JSON lines."""

    def __init__(self, server: Server, query: str = "", host: str | None = None) -> None:
        self._connection = http.client.HTTPConnection(server.http, timeout=TIMEOUT)
        self._connection.request("GET", f"{STREAM}?{query}", headers={"Host": host or server.http})
        self._response = self._connection.getresponse()
        self.status = self._response.status

    def read(self) -> Json:
        """Empty at the end."""
        item: Json = json.loads(self._response.readline() or "{}")
        return item

    def close(self) -> None:
        self._response.close()
        self._connection.close()


class WebSocket:
    TEXT, CLOSE, PING, PONG = 1, 8, 9, 10

    def __init__(self, server: Server, query: str = "", headers: str = "", tls: ssl.SSLContext | None = None) -> None:
        host, _, port = server.http.rpartition(":")
        self._socket = socket.create_connection((host, int(port)), timeout=TIMEOUT)
        if tls:
            self._socket = tls.wrap_socket(self._socket, server_hostname=host)
        key = base64.b64encode(os.urandom(16)).decode()
        self._socket.sendall(
            f"GET {STREAM}?{query} HTTP/1.1\r\nHost: {server.http}\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
            f"Sec-WebSocket-Key: {key}\r\nSec-WebSocket-Version: 13\r\n{headers}\r\n".encode()
        )
        self._file = self._socket.makefile("rb")
        self.status = int(self._file.readline().split()[1])
        http.client.parse_headers(self._file)

    def receive(self) -> tuple[int, bytes]:
        """One frame's opcode and payload."""
        first, length = self._file.read(2)
        length_bytes = {126: 2, 127: 8}.get(length)
        size = int.from_bytes(self._file.read(length_bytes), "big") if length_bytes else length
        return first & 0x0F, self._file.read(size)

    def read(self) -> Json:
        opcode, payload = self.receive()
        assert opcode == self.TEXT, (opcode, payload)
        item: Json = json.loads(payload)
        return item

    def send(self, opcode: int, payload: bytes = b"") -> None:
        mask_of_zeros = bytes(4)
        self._socket.sendall(bytes([0x80 | opcode, 0x80 | len(payload)]) + mask_of_zeros + payload)

    def close(self) -> None:
        self._file.close()
        self._socket.close()


def scrape(server: Server) -> dict[str, float]:
    """By series, as printed. Asserts that every line is well formed."""
    status, text = server.get("/metrics")
    assert status == http.client.OK, text
    label = r'[a-z_]+="(?:[^"\\\n]|\\["\\n])*"'
    series: dict[str, float] = {}
    for line in text.removesuffix("\n").split("\n"):
        if not line.startswith("# "):
            found = re.fullmatch(rf"([a-zA-Z_:][\w:]*(?:\{{{label}(?:,{label})*\}})?) (\S+)", line)
            assert found and found[1] not in series, line
            series[found[1]] = float(found[2])
    return series
