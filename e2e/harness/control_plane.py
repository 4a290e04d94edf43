"""A throwaway etcd and kube-apiserver on loopback."""

import functools
import json
import os
import secrets
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from harness.api import CONFIG_MAPS, CONNECTION_ERRORS, LEASES, NODES, PODS, Api, ApiError, Json
from harness.certificates import Authority
from harness.process import Process, free_address, free_port
from harness.programs import ROOT, program, run

CRDS = ROOT / "deploy" / "crds"
CHART = ROOT / "deploy" / "chart"
SHIM_USER = "system:serviceaccount:default:berth"
# Anyone in this group has the shim's rights and no more.
SHIM_GROUP = "berth"
# Every right that a value can give. The tests run the programs themselves, and install the CRDs that they want.
_SHIM_VALUES = [
    "schedulerNames={berth,yunikorn,volcano,spark-scheduler}",
    "features.applications=true,features.standInPods=true",
    "replicas=0,crds.migration=false,fencing.enabled=false",
]


class ControlPlane:
    """Runs inside a `with` block, and leaves nothing behind. `api` and `kubeconfig` are an administrator's.

    Unless it is `bare`, Helm installs the chart in the default namespace, and `shim_token` is its service account's.
    """

    def __init__(self, apiserver_flags: Sequence[str] = (), *, bare: bool = False) -> None:
        self._bare = bare
        self._apiserver_flags = apiserver_flags
        self._custom_kinds: dict[str, tuple[str, str]] = {}

    def __enter__(self) -> Self:
        memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
        self.directory = Path(tempfile.mkdtemp(prefix="berth-", dir=memory))
        self._processes: list[Process] = []
        try:
            self._start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for process in reversed(self._processes):
            process.kill()
        shutil.rmtree(self.directory)

    def _start(self) -> None:
        self.port = free_port()
        self.url = f"https://127.0.0.1:{self.port}"
        self.authority = Authority(self.directory)
        self.serving = self.authority.issue("apiserver")
        self.admin_token = secrets.token_hex(16)
        self.api = Api(self.port, self.authority.certificate, self.admin_token)
        self.kubeconfig = self.write_kubeconfig("admin", user={"token": self.admin_token})

        etcd_url = f"http://{free_address()}"
        self.etcd = self._etcd(etcd_url)
        self.apiserver = self._apiserver(etcd_url)
        self._processes += [self.etcd, self.apiserver]
        self.etcd.spawn()
        self.start_apiserver()
        self.shim_token = "" if self._bare else self._install_shim_account()
        self.shim_kubeconfig = self.write_kubeconfig("shim")

    def _etcd(self, url: str) -> Process:
        peer = f"http://{free_address()}"
        command = [
            str(program("etcd")),
            f"--data-dir={self.directory}/etcd",
            f"--listen-client-urls={url}",
            f"--advertise-client-urls={url}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
        ]
        return Process(command, self.directory / "etcd.log")

    def _apiserver(self, etcd_url: str) -> Process:
        tokens = self.directory / "tokens.csv"
        tokens.write_text(f"{self.admin_token},admin,admin,system:masters\n")
        signer = self.authority.issue("service-accounts")
        command = [
            str(program("kube-apiserver")),
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={self.port}",
            "--endpoint-reconciler-type=none",
            f"--etcd-servers={etcd_url}",
            f"--cert-dir={self.directory}",
            f"--tls-cert-file={self.serving.certificate}",
            f"--tls-private-key-file={self.serving.key}",
            f"--client-ca-file={self.authority.certificate}",
            f"--token-auth-file={tokens}",
            "--authorization-mode=RBAC",
            "--service-cluster-ip-range=10.96.0.0/16",
            f"--service-account-key-file={signer.certificate}",
            f"--service-account-signing-key-file={signer.key}",
            f"--service-account-issuer={self.url}",
            # Both wait for controllers, and none runs here.
            "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
            *self._apiserver_flags,
        ]
        return Process(command, self.directory / "kube-apiserver.log")

    def _install_shim_account(self) -> str:
        """Returns its token."""
        self.helm("install", "berth", CHART, "--namespace=default", *(f"--set={values}" for values in _SHIM_VALUES))
        kinds = "deployments,poddisruptionbudgets,services,secrets,configmaps"
        self.kubectl("delete", kinds, "--selector=app.kubernetes.io/name=berth", "--wait=false")
        self.share_shim_rights("group", {"kind": "Group", "name": SHIM_GROUP})
        return self.account_token("default", "berth")

    def share_shim_rights(self, name: str, subject: Json) -> None:
        """Binds the chart's roles to somebody else."""
        for kind, place in {"ClusterRole": {}, "Role": {"namespace": "default"}}.items():
            binding = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": f"{kind}Binding", "subjects": [subject]}
            self.api.ensure(
                {**binding, "metadata": {"name": name, **place}, "roleRef": {"kind": kind, "name": "berth"}}
            )

    def account_token(self, namespace: str, account: str) -> str:
        path = f"/api/v1/namespaces/{namespace}/serviceaccounts/{account}/token"
        return str(self.api.request("POST", path, {"spec": {"expirationSeconds": 30 * 24 * 3600}})["status"]["token"])

    def start_apiserver(self) -> None:
        """Starts it, or starts it again after `apiserver.kill()`, and waits until it serves."""

        def is_ready() -> bool:
            try:
                self.api.text("GET", "/readyz")
                self.api.text("GET", "/api/v1/namespaces/default")
            except (ApiError, *CONNECTION_ERRORS) as error:
                raise AssertionError(str(error)) from error
            return True

        self.apiserver.spawn()
        self.apiserver.wait_until("to be ready", is_ready)

    def restart_apiserver(self) -> None:
        self.apiserver.kill()
        self.start_apiserver()

    def rewind(self) -> None:
        """Restarts both servers with the objects that they had at the first call."""
        self.apiserver.kill()
        self.etcd.terminate()
        data, saved = self.directory / "etcd", self.directory / "etcd-saved"
        if saved.exists():
            shutil.rmtree(data)
        else:
            data.rename(saved)
        shutil.copytree(saved, data)
        self.etcd.spawn()
        self.start_apiserver()

    def write_kubeconfig(self, name: str, user: Json | None = None, cluster: Json | None = None) -> Path:
        """`user` replaces the shim's token. `cluster` changes the cluster's entry, where None removes a key."""
        entry = {"server": self.url, "certificate-authority": str(self.authority.certificate), **(cluster or {})}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "local", "cluster": {k: v for k, v in entry.items() if v is not None}}],
            "users": [{"name": name, "user": {"token": self.shim_token} if user is None else user}],
            "contexts": [{"name": "local", "context": {"cluster": "local", "user": name}}],
            "current-context": "local",
        }
        path = self.directory / f"{name}.kubeconfig"
        path.write_text(json.dumps(config, indent=2))
        return path

    def kubectl(self, *arguments: str | Path, stdin: str = "") -> str:
        flags = [f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self.directory}/kubectl"]
        return run(program("kubectl"), *flags, *arguments, stdin=stdin).stdout

    def helm(self, *arguments: str | Path) -> str:
        env = {**os.environ, "KUBECONFIG": str(self.kubeconfig), "HOME": str(self.directory)}
        return run(program("helm"), *arguments, env=env).stdout

    def install_crds(self, *files: str | Path) -> None:
        """Applies CRDs, which stay for the whole run, and waits until they are served. Paths start at deploy/crds."""
        for file in map(str, files):
            if file in self._custom_kinds:
                continue
            spec = json.loads(self.kubectl("apply", "--output=json", "--filename", CRDS / file))["spec"]
            version = next(version["name"] for version in spec["versions"] if version["storage"])
            group, plural = self._custom_kinds[file] = (f"/apis/{spec['group']}/{version}", spec["names"]["plural"])
            self.apiserver.wait_until(f"to serve {file}", functools.partial(self._serves, f"{group}/{plural}"))

    def remove_crd(self, file: str) -> None:
        """Does nothing unless it is installed. It must have no objects."""
        if self._custom_kinds.pop(file, None):
            self.kubectl("delete", "--filename", CRDS / file)

    def _serves(self, path: str) -> bool:
        try:
            self.api.text("GET", path)
        except ApiError as error:
            raise AssertionError(str(error)) from error
        return True

    def clear(self) -> None:
        """Removes pods, nodes, custom objects and the configuration. Namespaces stay: only a controller ends them."""
        if not self.apiserver.running:
            self.start_apiserver()
        for namespace in {pod["metadata"]["namespace"] for pod in self.api.items(PODS)}:
            self.api.delete(f"/api/v1/namespaces/{namespace}/pods")
        self.api.delete(NODES)
        self.api.delete(CONFIG_MAPS)
        self.api.delete(LEASES)
        for group, plural in self._custom_kinds.values():
            # Just after a restart of the API server, it may not serve them yet.
            self.apiserver.wait_until(f"to serve {plural}", functools.partial(self._serves, f"{group}/{plural}"))
            for namespace in {item["metadata"]["namespace"] for item in self.api.items(f"{group}/{plural}")}:
                self.api.delete(f"{group}/namespaces/{namespace}/{plural}")
            self.drop_finalizers(group, plural)

    def drop_finalizers(self, group: str, plural: str) -> None:
        """For objects whose controller has been killed."""
        for item in self.api.items(f"{group}/{plural}"):
            if (metadata := item["metadata"]).get("finalizers"):
                path = f"{group}/namespaces/{metadata['namespace']}/{plural}/{metadata['name']}"
                self.api.request("PATCH", path, {"metadata": {"finalizers": None}}, "application/merge-patch+json")
