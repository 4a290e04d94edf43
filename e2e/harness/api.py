"""A small client of the Kubernetes API."""

import http.client
import json
import ssl
import threading
from pathlib import Path
from typing import Any

from harness.wait import TIMEOUT

Json = dict[str, Any]

CONFIG_MAPS = "/api/v1/namespaces/default/configmaps"
LEASES = "/apis/coordination.k8s.io/v1/namespaces/default/leases"
NODES = "/api/v1/nodes"
PODS = "/api/v1/pods"

# What a request raises when the server is away or goes away.
CONNECTION_ERRORS = (OSError, http.client.HTTPException)


class ApiError(Exception):
    def __init__(self, status: int, text: str) -> None:
        super().__init__(text)
        self.status = status


def collection_path(item: Json) -> str:
    """Where an object is created."""
    version, kind = item["apiVersion"], item["kind"].lower()
    namespace = item["metadata"].get("namespace")
    plural = f"{kind[:-1]}ies" if kind.endswith("y") else f"{kind}es" if kind.endswith("s") else f"{kind}s"
    return "".join(
        [
            f"/apis/{version}" if "/" in version else f"/api/{version}",
            f"/namespaces/{namespace}" if namespace else "",
            f"/{plural}",
        ]
    )


def pod_path(name: str, namespace: str = "default") -> str:
    return f"/api/v1/namespaces/{namespace}/pods/{name}"


class Api:
    """Safe on any thread: each keeps a connection of its own. A status other than 2xx raises ApiError."""

    def __init__(self, port: int, ca_file: Path, token: str) -> None:
        self.headers = {"Authorization": f"Bearer {token}"}
        self._port = port
        self._tls = ssl.create_default_context(cafile=ca_file)
        self._local = threading.local()

    def connect(self, timeout: float | None = TIMEOUT) -> http.client.HTTPSConnection:
        """A new connection, which the caller closes."""
        return http.client.HTTPSConnection("127.0.0.1", self._port, context=self._tls, timeout=timeout)

    def text(self, method: str, path: str, body: object = None, content_type: str = "application/json") -> str:
        headers = {**self.headers, "Content-Type": content_type}
        payload = None if body is None else json.dumps(body).encode()
        while True:
            kept = getattr(self._local, "connection", None)
            connection = self._local.connection = kept or self.connect()
            try:
                connection.request(method, path, payload, headers)
                response = connection.getresponse()
                text: str = response.read().decode()
                break
            except CONNECTION_ERRORS:
                connection.close()
                self._local.connection = None
                # A kept connection may date from before a restart of the server.
                if kept is None:
                    raise
        if not 200 <= response.status < 300:
            raise ApiError(response.status, f"{method} {path}: {response.status} {text}")
        return text

    def request(self, method: str, path: str, body: Json | None = None, content_type: str = "application/json") -> Json:
        answer: Json = json.loads(self.text(method, path, body, content_type))
        return answer

    def get(self, path: str) -> Json:
        return self.request("GET", path)

    def items(self, path: str) -> list[Json]:
        return list(self.get(path)["items"])

    def create(self, item: Json) -> Json:
        return self.request("POST", collection_path(item), item)

    def ensure(self, item: Json) -> None:
        """Creates it unless its name is taken."""
        try:
            self.create(item)
        except ApiError as error:
            if error.status != http.HTTPStatus.CONFLICT:
                raise

    def patch(self, path: str, change: Json) -> Json:
        """A strategic merge patch."""
        return self.request("PATCH", path, change, "application/strategic-merge-patch+json")

    def delete(self, path: str, grace_seconds: int = 0) -> None:
        """Deletes an object or a collection; by default at once, with no kubelet's help."""
        self.text("DELETE", path, {"gracePeriodSeconds": grace_seconds})
