"""Berth as a kube-scheduler extender, and its two kinds of caller."""

import contextlib
import http.client
import json
import ssl
from collections.abc import Iterator

from harness.api import Json
from harness.certificates import KeyPair
from harness.process import Process, free_port
from harness.programs import program
from harness.spark import Spark
from harness.wait import TIMEOUT

PREFIX = "/spark-scheduler"


class Extender:
    def __init__(self, spark: Spark) -> None:
        self._spark = spark
        self._plane = spark.cluster.plane
        self.port, self.management_port = free_port(), free_port()
        self.client = self._plane.authority.issue("spark-scheduler")

    def start(self, install: Json | None = None, *flags: str) -> None:
        server = {
            "port": self.port,
            "management-port": self.management_port,
            "context-path": PREFIX,
            "cert-file": str(self._plane.serving.certificate),
            "key-file": str(self._plane.serving.key),
            "client-ca-files": [str(self._plane.authority.certificate)],
        }
        self._spark.start({"server": server, **(install or {})}, "--spark-extender", *flags)

    def request(self, port: int, path: str, body: str | None = None, client: KeyPair | None = None) -> tuple[int, str]:
        """A POST if there is a body."""
        tls = ssl.create_default_context(cafile=self._plane.authority.certificate)
        if client:
            tls.load_cert_chain(client.certificate, client.key)
        with contextlib.closing(http.client.HTTPSConnection("127.0.0.1", port, context=tls, timeout=TIMEOUT)) as link:
            link.request("GET" if body is None else "POST", PREFIX + path, body)
            response = link.getresponse()
            return response.status, response.read().decode()

    def call(self, pod: Json, *nodes: str) -> Json:
        """Asks as kube-scheduler does, and like it asks again if a busy machine has made Berth run out of time."""
        for _ in range(10):
            body = json.dumps({"Pod": pod, "NodeNames": nodes})
            status, text = self.request(self.port, "/predicates", body, self.client)
            assert status == 200, text
            if " yet." not in text:
                break
        answer: Json = json.loads(text)
        return answer

    def choice(self, pod: Json, *nodes: str) -> str:
        """The node, or else why there is none."""
        answer = self.call(pod, *nodes)
        return str(answer["NodeNames"][0] if answer["NodeNames"] else answer["FailedNodes"][nodes[0]])

    @contextlib.contextmanager
    def kube_scheduler(self) -> Iterator[None]:
        """Runs the real one, under the name spark-scheduler."""
        extender = {
            "urlPrefix": f"https://127.0.0.1:{self.port}{PREFIX}",
            "filterVerb": "predicates",
            "nodeCacheCapable": True,
            "enableHTTPS": True,
            "tlsConfig": {
                "caFile": str(self._plane.authority.certificate),
                "certFile": str(self.client.certificate),
                "keyFile": str(self.client.key),
            },
        }
        settings = {
            "apiVersion": "kubescheduler.config.k8s.io/v1",
            "kind": "KubeSchedulerConfiguration",
            "clientConnection": {"kubeconfig": str(self._plane.kubeconfig)},
            "leaderElection": {"leaderElect": False},
            "podMaxBackoffSeconds": 1,
            "profiles": [{"schedulerName": "spark-scheduler"}],
            "extenders": [extender],
        }
        directory = self._spark.cluster.directory
        config = directory / "kube-scheduler.json"
        config.write_text(json.dumps(settings))
        command = [str(program("kube-scheduler")), f"--config={config}", "--secure-port=0"]
        scheduler = Process(command, directory / "kube-scheduler.log")
        scheduler.spawn()
        try:
            yield
        finally:
            scheduler.kill()
