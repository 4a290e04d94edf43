"""Bazel loads this at start. Berth builds no Java."""

JDK_BUILD_TEMPLATE = ""
