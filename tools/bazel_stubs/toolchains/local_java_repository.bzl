"""Bazel loads this at start. Berth builds no Java."""

def local_java_repository(**_kwargs):
    pass
