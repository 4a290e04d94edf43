"""Each way for the shim to prove who it is, and to check who the API server is."""

import base64
import json
import shutil

import pytest

from harness.certificates import Authority
from harness.control_plane import SHIM_GROUP
from harness.objects import node, pod
from harness.programs import SHIM, run
from harness.relay import Relay

EXEC_VERSION = "client.authentication.k8s.io/v1"


def assert_schedules(cluster, name="a"):
    cluster.api.ensure(node("n1"))
    cluster.create(pod(name))
    cluster.start()
    assert cluster.wait_bound(name) == "n1"
    assert cluster.plane.shim_token not in cluster.shim.log()


def use(cluster, user=None, server=None):
    cluster.configure_shim(cluster.plane.write_kubeconfig("credentials", user, server), "--log-level=debug")


def assert_fails_saying(cluster, text):
    cluster.core.start()
    cluster.shim.start()
    cluster.shim.wait_until(f"to log {text!r}", lambda: text in cluster.shim.log())
    assert not cluster.shim.ready


def plugin(directory, status):
    """A user whose plugin prints `status`. Calling this again changes what it prints."""
    output = directory / "credential.json"
    draft = directory / "draft.json"
    draft.write_text(json.dumps({"apiVersion": EXEC_VERSION, "kind": "ExecCredential", "status": status}))
    draft.replace(output)
    return {"exec": {"apiVersion": EXEC_VERSION, "command": "cat", "args": [str(output)], "interactiveMode": "Never"}}


def pem_status(pair):
    return {"clientCertificateData": pair.certificate.read_text(), "clientKeyData": pair.key.read_text()}


def test_token_found_through_the_kubeconfig_variable(cluster, tmp_path):
    cluster.configure_shim(None, env={"KUBECONFIG": f"{tmp_path}/absent:{cluster.plane.shim_kubeconfig}"})
    assert_schedules(cluster)


def test_rotated_token_file(cluster, tmp_path):
    token = tmp_path / "token"
    token.write_text("expired-token\n")
    use(cluster, {"tokenFile": str(token)})
    assert_fails_saying(cluster, "401 Unauthorized")
    token.write_text(f"{cluster.plane.shim_token}\n")
    assert_schedules(cluster)
    assert "expired-token" not in cluster.shim.log()


def test_client_certificate(cluster):
    pair = cluster.plane.authority.issue("by-certificate", SHIM_GROUP)
    files = {"client-certificate-data": pair.certificate, "client-key-data": pair.key}
    use(cluster, {key: base64.b64encode(path.read_bytes()).decode() for key, path in files.items()})
    assert_schedules(cluster)


def test_rotated_client_certificate(cluster, tmp_path):
    pair = Authority(tmp_path, "former-ca").issue("former", SHIM_GROUP)
    use(cluster, {"client-certificate": str(pair.certificate), "client-key": str(pair.key)})
    assert_fails_saying(cluster, "401 Unauthorized")
    renewed = cluster.plane.authority.issue("renewed", SHIM_GROUP)
    shutil.copy(renewed.certificate, pair.certificate)
    shutil.copy(renewed.key, pair.key)
    assert_schedules(cluster)


@pytest.mark.parametrize("gives", ["token", "certificate"])
def test_exec_plugin_runs_again_when_its_credentials_are_refused(cluster, tmp_path, gives):
    if gives == "token":
        stale, fresh = {"token": "expired-token"}, {"token": cluster.plane.shim_token}
    else:
        stale = pem_status(Authority(tmp_path, "former-ca").issue("former", SHIM_GROUP))
        fresh = pem_status(cluster.plane.authority.issue("by-plugin", SHIM_GROUP))
    use(cluster, plugin(tmp_path, stale))
    assert_fails_saying(cluster, "401 Unauthorized")
    plugin(tmp_path, fresh)
    assert_schedules(cluster)


def test_a_hanging_plugin_delays_neither_health_nor_sigterm(cluster, tmp_path):
    started = tmp_path / "started"
    hang = {"command": "sh", "args": ["-c", 'touch "$0"; exec sleep 600', str(started)]}
    use(cluster, {"exec": {"apiVersion": EXEC_VERSION, "interactiveMode": "Never", **hang}})
    cluster.shim.start()
    cluster.shim.wait_until("to run the plugin", started.exists)
    assert cluster.shim.get("/healthz")[0] == 200
    assert cluster.shim.terminate() == 0


def test_in_cluster(cluster, tmp_path):
    (tmp_path / "token").write_text(cluster.plane.shim_token)
    shutil.copy(cluster.plane.authority.certificate, tmp_path / "ca.crt")
    service = {"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": str(cluster.plane.port)}
    places = {"KUBECONFIG": "", "HOME": str(tmp_path), "BERTH_SERVICE_ACCOUNT_DIR": str(tmp_path)}
    cluster.configure_shim(None, env=service | places)
    assert_schedules(cluster)


def test_impersonation_takes_effect_and_missing_rights_are_named(cluster):
    use(cluster, {"token": cluster.plane.admin_token, "as": "no-rights"})
    assert_fails_saying(cluster, 'User "no-rights" cannot list resource "pods"')


def test_wrong_certificate_authority_is_refused(cluster, tmp_path):
    use(cluster, server={"certificate-authority": str(Authority(tmp_path, "other-ca").certificate)})
    assert_fails_saying(cluster, "SSL certificate problem")


def test_system_authorities_do_not_vouch_for_a_private_one(cluster):
    use(cluster, server={"certificate-authority": None})
    assert_fails_saying(cluster, "SSL certificate problem")


def test_verification_can_be_turned_off(cluster):
    use(cluster, server={"certificate-authority": None, "insecure-skip-tls-verify": True})
    assert_schedules(cluster)


def test_tls_server_name_is_verified_instead_of_the_address(cluster):
    use(cluster, server={"tls-server-name": "other.localhost"})
    assert_fails_saying(cluster, "'other.localhost'")
    use(cluster, server={"tls-server-name": "localhost"})
    assert_schedules(cluster)


def test_proxy_url(cluster):
    with Relay(cluster.plane, tunnel=True) as proxy:
        use(cluster, server={"proxy-url": f"http://{proxy.address}"})
        assert_schedules(cluster)
        assert set(proxy.tunnel_requests) == {f"CONNECT 127.0.0.1:{cluster.plane.port} HTTP/1.1"}


def test_no_credentials_anywhere(cluster, tmp_path):
    addresses = ["--core", cluster.core.address, "--http", "127.0.0.1:0"]
    done = run(SHIM, *addresses, env={"HOME": str(tmp_path)}, check=False)
    assert done.returncode > 0
    assert "no kubeconfig: pass --kubeconfig" in done.stderr
