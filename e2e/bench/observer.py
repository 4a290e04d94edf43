"""Counts pods as they change, at little cost, and in the same way for every contender."""

import contextlib
import re
from collections.abc import Generator

from harness.api import PODS, Api
from harness.protobuf import MEDIA_TYPE, read_frames

# The form of a watch that costs the API server and its reader least.
_METADATA_ONLY = f"{MEDIA_TYPE};as=PartialObjectMetadata;g=meta.k8s.io;v=v1"
_ADDED, _MODIFIED = b"\n\x05ADDED", b"\n\x08MODIFIED"
# In a serialised ObjectMeta, field 5 (the UID) is followed by the tag and length of field 6 (the resource version).
_BEFORE_VERSION = re.compile(rb"\x2a\x24[0-9a-f-]{36}\x32(.)", re.DOTALL)


def _resource_version(event: bytes) -> str:
    found = _BEFORE_VERSION.search(event)
    if found is None:
        raise ConnectionError(f"the observer found no resource version in {event!r}")
    return event[found.end() :][: ord(found[1])].decode()


def pods_gaining(api: Api, field: str, version: str) -> Generator[bytes, None, None]:
    """Yields the raw event of each pod in which the field gets a value after `version`."""
    while True:
        event = b""
        with contextlib.closing(api.connect()) as connection:
            path = f"{PODS}?watch=1&fieldSelector={field}!=&resourceVersion={version}"
            connection.request("GET", path, headers={**api.headers, "Accept": _METADATA_ONLY})
            for frame in read_frames(connection.getresponse()):
                event = frame[4:]
                if event.startswith(_ADDED):
                    yield event
                elif not event.startswith(_MODIFIED):
                    raise ConnectionError(f"the observer's watch failed with {event!r}")
        # A busy server ends a watch that falls behind.
        if event:
            version = _resource_version(event)
