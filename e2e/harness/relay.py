"""A TCP relay before the API server, which leaves TLS and HTTP/2 as they are and can stall or cut connections."""

import contextlib
import select
import socket
import socketserver
import threading
from typing import Self

from harness.control_plane import ControlPlane


class Relay(socketserver.ThreadingTCPServer):
    """Serves inside a `with` block. As a `tunnel` it is an HTTP proxy, though it reaches nothing but the API server."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, plane: ControlPlane, tunnel: bool = False) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.target = ("127.0.0.1", plane.port)
        self.tunnel = tunnel
        self.tunnel_requests: list[str] = []
        self.stalls = 0
        self.connections: set[socket.socket] = set()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def stall(self) -> None:
        """Every open connection carries nothing more, until one of its ends closes it. New ones work."""
        self.stalls += 1

    def cut(self) -> None:
        """Closes every open connection."""
        for connection in list(self.connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Handler(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True
    server: Relay

    def finish(self) -> None:
        self.server.connections.discard(self.connection)
        super().finish()

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        stalls = self.server.stalls
        with contextlib.suppress(OSError), socket.create_connection(self.server.target) as upstream:
            upstream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if self.server.tunnel:
                self.server.tunnel_requests.append(self.rfile.readline().decode().strip())
                while self.rfile.readline().strip():
                    pass
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {self.connection: upstream, upstream: self.connection}
            while True:
                source = select.select(list(other), [], [])[0][0]
                data = source.recv(65536)
                if not data:
                    return
                if stalls == self.server.stalls:
                    other[source].sendall(data)
