"""Breaks what lies between the shim and etcd, one thing at a time."""

import contextlib
import random
from collections.abc import Callable
from http import HTTPStatus
from typing import Self

from faults.load import Load
from harness.api import CONNECTION_ERRORS, Api, ApiError, Json
from harness.cluster import Cluster
from harness.gateway import Gateway
from harness.relay import Relay
from harness.wait import wait_for

_ACCOUNT = {"name": "faults", "namespace": "default"}


class Saboteur:
    """Inside a `with` block the shim's connections go through a relay.

    That leads straight to the API server, over HTTP/2, or to a gateway that tampers with single requests.
    """

    def __init__(self, cluster: Cluster, load: Load, dice: random.Random) -> None:
        self._cluster = cluster
        self._plane = cluster.plane
        self._load = load
        self._dice = dice
        self._token = cluster.directory / "token"
        self._secret: str | None = None
        self.faults: dict[str, Callable[[], None]] = {
            "cut connections": self._cut,
            "stalled connections": self._stall,
            "429": lambda: self._tamper("throttle"),
            "500": lambda: self._tamper("fail"),
            "lost replies": lambda: self._tamper("lose answer"),
            "expired watches": self._expire_watches,
            "rotated token": self._rotate_token,
            "etcd restart": self._restart_etcd,
            "API server restart": lambda: self._under_load(self._plane.restart_apiserver),
            "core kill": lambda: self._under_load(cluster.core.restart),
            "shim kill": lambda: self._under_load(self._cluster.shim.restart),
        }

    def __enter__(self) -> Self:
        self._stack = contextlib.ExitStack()
        self._gateway = self._stack.enter_context(Gateway(self._plane))
        self._relay = self._stack.enter_context(Relay(self._plane))
        self._cluster.api.ensure({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": _ACCOUNT})
        self._plane.share_shim_rights("faults", {"kind": "ServiceAccount", **_ACCOUNT})
        self._issue_token()
        server = {"server": f"https://{self._relay.address}"}
        kubeconfig = self._plane.write_kubeconfig("faults", {"tokenFile": str(self._token)}, server)
        # With few bindings at a time, a fault finds some done, some sent and the rest queued.
        self._cluster.configure_shim(kubeconfig, "--max-inflight-bindings=3", "--leader-elect", "--lease-duration=4s")
        return self

    def __exit__(self, *_: object) -> None:
        self._cluster.shim.kill()
        self._stack.close()

    def _under_load(self, fault: Callable[[], None]) -> None:
        self._load.stir()
        fault()

    def _route(self, port: int) -> None:
        if self._relay.target[1] != port:
            self._relay.target = ("127.0.0.1", port)
            self._relay.cut()
        self._load.wait_scheduling()

    def _cut(self) -> None:
        self._under_load(self._relay.cut)

    def _stall(self) -> None:
        self._route(self._plane.port)
        self._under_load(self._relay.stall)
        self._load.wait_scheduling()

    def _tamper(self, fault: str) -> None:
        self._route(self._gateway.server_port)
        self._gateway.binding_faults += [fault] * self._dice.randint(1, 3)
        self._gateway.faults += [fault] * self._dice.randint(1, 6)
        self._load.stir()
        while self._gateway.faults or self._gateway.binding_faults:
            self._load.wait_scheduling()

    def _expire_watches(self) -> None:
        self._route(self._gateway.server_port)
        self._gateway.expire_watches()
        self._load.stir()

    def _issue_token(self) -> None:
        """A token that is valid for as long as a Secret exists."""
        api = self._cluster.api
        secret: Json = {"apiVersion": "v1", "kind": "Secret"}
        name = api.create({**secret, "metadata": {"generateName": "faults-", "namespace": "default"}})["metadata"][
            "name"
        ]
        request = {"spec": {"boundObjectRef": {**secret, "name": name}}}
        answer = api.request("POST", "/api/v1/namespaces/default/serviceaccounts/faults/token", request)
        fresh = self._token.with_suffix(".new")
        fresh.write_text(answer["status"]["token"])
        fresh.rename(self._token)
        if self._secret:
            api.delete(f"/api/v1/namespaces/default/secrets/{self._secret}")
        self._secret = name

    def _rotate_token(self) -> None:
        old = Api(self._plane.port, self._plane.authority.certificate, self._token.read_text())

        def is_refused() -> bool:
            try:
                old.get("/version")
            except ApiError as error:
                return error.status == HTTPStatus.UNAUTHORIZED
            return False

        self._under_load(self._issue_token)
        # The API server remembers a token for 10 s.
        wait_for("the old token to be refused", is_refused)
        self._load.wait_scheduling()

    def _restart_etcd(self) -> None:
        def takes_writes() -> bool:
            try:
                self._cluster.api.patch("/api/v1/namespaces/default/serviceaccounts/faults", {})
                return self._cluster.api.text("GET", "/readyz") == "ok"
            except (ApiError, *CONNECTION_ERRORS) as error:
                raise AssertionError(str(error)) from error

        self._under_load(self._plane.etcd.kill)
        self._plane.etcd.spawn()
        wait_for("the API server to reach etcd again", takes_writes)
