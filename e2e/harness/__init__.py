"""A real Kubernetes control plane and the real Berth binaries on loopback, for tests, the demo and benchmarks."""
