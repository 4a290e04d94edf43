"""A mistake at start-up ends the program with an error that names it."""

import socket

import pytest

from harness.process import free_address
from harness.programs import CORE, SHIM, run

each_binary = pytest.mark.parametrize("binary", [CORE, SHIM], ids=lambda path: path.name)


@pytest.fixture
def fails(plane):
    """Runs a binary with good flags but for those given, and returns its complaint."""

    def run_to_failure(binary, flags):
        own = {"--listen": free_address()}
        if binary == SHIM:
            own = {"--core": free_address(), "--kubeconfig": str(plane.shim_kubeconfig)}
        words = [f"{flag}={value}" for flag, value in {"--http": free_address(), **own, **flags}.items()]
        done = run(binary, *words, check=False)
        assert done.returncode in (1, 2), done
        return done.stderr

    return run_to_failure


@pytest.mark.parametrize(
    ("binary", "flags"), [(CORE, ["--listen", "--http", "--node-order"]), (SHIM, ["--core", "--http", "--kubeconfig"])]
)
def test_help_lists_the_flags(binary, flags):
    text = run(binary, "--help").stdout
    assert [flag for flag in flags if flag not in text] == []


@each_binary
def test_unknown_flag(fails, binary):
    assert "--no-such-flag" in fails(binary, {"--no-such-flag": "1"})


@pytest.mark.parametrize(
    ("binary", "flag", "value"),
    [
        (CORE, "--node-order", "sideways"),
        (CORE, "--listen", "127.0.0.1:99999"),
        (CORE, "--http", "127.0.0.1"),
        (SHIM, "--core", "127.0.0.1:port"),
        (SHIM, "--http", "127.0.0.1:-1"),
        (SHIM, "--volume-timeout", "soon"),
    ],
)
def test_bad_value(fails, binary, flag, value):
    complaint = fails(binary, {flag: value})
    assert flag in complaint
    assert value in complaint


@pytest.mark.parametrize(("binary", "flag"), [(CORE, "--listen"), (CORE, "--http"), (SHIM, "--http")])
def test_port_in_use(fails, binary, flag):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        assert address in fails(binary, {flag: address})


def test_a_second_core_does_not_share_the_first_ones_port(fails, core):
    assert core.address in fails(CORE, {"--listen": core.address})


def test_bad_namespace(fails):
    assert "--namespace must be" in fails(SHIM, {"--namespace": "Not/one"})


@pytest.mark.parametrize(
    ("flag", "value"),
    [("--lease-name", "a,b"), ("--pod-name", "a..b"), ("--lease-duration", "1s"), ("--lease-duration", "2500ms")],
)
def test_bad_election_flag(fails, flag, value):
    assert f"{flag} must be" in fails(SHIM, {flag: value})


def test_missing_kubeconfig(fails, tmp_path):
    assert str(tmp_path / "absent") in fails(SHIM, {"--kubeconfig": tmp_path / "absent"})


def test_malformed_kubeconfig(fails, tmp_path):
    broken = tmp_path / "broken"
    broken.write_text("clusters: [")
    assert str(broken) in fails(SHIM, {"--kubeconfig": broken})
