"""One container of a pod, run from Berth's real image by buildah."""

import base64
import contextlib
import http.client
import json
import os
import signal
from pathlib import Path

from harness.api import CONNECTION_ERRORS, Json
from harness.control_plane import ControlPlane
from harness.process import Process
from harness.programs import program, run
from harness.service_proxy import POD_ADDRESS
from harness.wait import TIMEOUT


class ImageStore:
    """Holds what tools/build-images has written into `archives`, under the names that those give."""

    def __init__(self, archives: Path, directory: Path) -> None:
        places = [f"--root={directory}/store", f"--runroot={directory}/run"]
        self.buildah = [str(program("buildah")), *places, "--storage-driver=vfs"]
        for archive in archives.glob("*.tar"):
            run(*self.buildah, "pull", "--quiet", f"oci-archive:{archive}")

    def config(self, image: str) -> Json:
        return dict(json.loads(run(*self.buildah, "inspect", "--type=image", image).stdout)["OCIv1"]["config"])


def _volume_files(plane: ControlPlane, pod: Json, volume: Json) -> dict[str, bytes]:
    """Raises ApiError while an object is missing."""
    namespace = pod["metadata"]["namespace"]
    if "secret" in volume:
        secret = plane.api.get(f"/api/v1/namespaces/{namespace}/secrets/{volume['secret']['secretName']}")
        return {name: base64.b64decode(text) for name, text in secret["data"].items()}
    files = {}
    for source in volume["projected"]["sources"] if "projected" in volume else [volume]:
        if token := source.get("serviceAccountToken"):
            files[token["path"]] = plane.account_token(namespace, pod["spec"]["serviceAccountName"])
        elif wanted := source.get("configMap"):
            data = plane.api.get(f"/api/v1/namespaces/{namespace}/configmaps/{wanted['name']}")["data"]
            files |= {item["path"]: data[item["key"]] for item in wanted["items"]} if "items" in wanted else data
        else:
            files |= {item["path"]: _field(pod, item) for item in source["downwardAPI"]["items"]}
    return {name: text.encode() for name, text in files.items()}


def _field(pod: Json, source: Json) -> str:
    part, key = source["fieldRef"]["fieldPath"].split(".")
    return str(pod[part][key])


def _descendants(pid: int) -> list[int]:
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [
        each for file in lists for child in map(int, file.read_text().split()) for each in (child, *_descendants(child))
    ]


class Container(Process):
    """Shares this process's network, in which every Service leads to the one pod address."""

    def __init__(self, plane: ControlPlane, store: ImageStore, pod: Json, spec: Json, directory: Path) -> None:
        self._spec = spec
        name = f"{pod['metadata']['name']}-{spec['name']}"
        namespace = pod["metadata"]["namespace"]
        volumes = {volume["name"]: volume for volume in pod["spec"]["volumes"]}
        options = []
        for mount in spec.get("volumeMounts", []):
            folder = directory / name / mount["name"]
            folder.mkdir(parents=True, exist_ok=True)
            for file, content in _volume_files(plane, pod, volumes[mount["name"]]).items():
                (folder / file).write_bytes(content)
            options.append(f"--volume={folder}:{mount['mountPath']}:ro")

        env = {"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": str(plane.port)}
        env |= {item["name"]: item.get("value") or _field(pod, item["valueFrom"]) for item in spec.get("env", [])}
        arguments = spec["args"]
        for key, value in env.items():
            options.append(f"--env={key}={value}")
            arguments = [argument.replace(f"$({key})", value) for argument in arguments]

        services = [item["metadata"]["name"] for item in plane.api.items(f"/api/v1/namespaces/{namespace}/services")]
        hosts = [f"--add-host={service}.{namespace}.svc:{POD_ADDRESS}" for service in services]
        handle = run(*store.buildah, "from", "--pull-never", *hosts, spec["image"]).stdout.strip()
        command = [*store.config(spec["image"])["Entrypoint"], *arguments]
        super().__init__(
            [*store.buildah, "run", "--isolation=chroot", *options, handle, "--", *command], directory / f"{name}.log"
        )

    def send_signal(self, number: signal.Signals) -> None:
        """To the program itself, which buildah would leave running."""
        with contextlib.suppress(ProcessLookupError, FileNotFoundError):
            if self.running:
                os.kill([self.pid, *_descendants(self.pid)][-1], number)

    def passes(self, probe: str) -> bool:
        request = self._spec[probe]["httpGet"]
        (port,) = (port["containerPort"] for port in self._spec["ports"] if port["name"] == request["port"])
        with contextlib.closing(http.client.HTTPConnection(POD_ADDRESS, port, timeout=TIMEOUT)) as connection:
            try:
                connection.request("GET", request["path"])
                return connection.getresponse().status == http.HTTPStatus.OK
            except CONNECTION_ERRORS:
                return False
