"""Compares Berth with kube-scheduler on generated clusters. docs/conformance.md describes the method."""
