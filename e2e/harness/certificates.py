"""A throwaway certificate authority."""

from dataclasses import dataclass
from pathlib import Path

from harness.programs import program, run


@dataclass(frozen=True)
class KeyPair:
    certificate: Path
    key: Path


def _create(stem: Path, subject: str, *options: str | Path) -> KeyPair:
    pair = KeyPair(Path(f"{stem}.crt"), Path(f"{stem}.key"))
    new_key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc", "-keyout", str(pair.key)]
    run(program("openssl"), "req", "-x509", *new_key, "-out", pair.certificate, "-subj", subject, *options)
    return pair


class Authority:
    """Writes its files into `directory`. Certificates last 30 days."""

    def __init__(self, directory: Path, name: str = "ca") -> None:
        self._directory = directory
        self._pair = _create(directory / name, f"/CN={name}", "-addext", "keyUsage=critical,keyCertSign")
        self.certificate = self._pair.certificate

    def issue(self, name: str, group: str = "berth-e2e", hosts: str = "IP:127.0.0.1,DNS:localhost") -> KeyPair:
        """A certificate that serves `hosts`, and that as a client is the user `name` in `group`."""
        signer = ["-CA", str(self._pair.certificate), "-CAkey", str(self._pair.key)]
        extensions = ["-addext", "basicConstraints=critical,CA:FALSE", "-addext", f"subjectAltName={hosts}"]
        return _create(self._directory / name, f"/O={group}/CN={name}", *signer, *extensions)
