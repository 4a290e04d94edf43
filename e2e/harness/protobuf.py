"""The little of Kubernetes' protobuf that a proxy needs."""

from collections.abc import Iterator
from http.client import HTTPResponse

MEDIA_TYPE = "application/vnd.kubernetes.protobuf"


def read_frames(watch: HTTPResponse) -> Iterator[bytes]:
    """Each event, with the length that goes before it."""
    while length := watch.read(4):
        yield length + watch.read(int.from_bytes(length, "big"))


def _short_field(number: int, value: bytes) -> bytes:
    return bytes([number << 3 | 2, len(value)]) + value


def error_frame(code: int, reason: str) -> bytes:
    """The event that ends a watch."""
    status = _short_field(4, reason.encode()) + bytes([6 << 3, 128 + code % 128, code // 128])
    event = _short_field(1, b"ERROR") + _short_field(2, _short_field(1, b"k8s\0" + _short_field(2, status)))
    return len(event).to_bytes(4, "big") + event
