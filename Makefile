# Each target installs what it needs and is missing. docs/development.md describes them.

BINARIES := //core:berth-core //k8shim:berth-k8shim //cli:kubectl-berth
BENCH_BINARIES := //core/bench:all //e2e/bench:bind

# What WORKSPACE links, and what compiles it.
BUILD_PACKAGES := g++ pkgconf protobuf-compiler protobuf-compiler-grpc libabsl-dev libboost1.81-dev \
	libcurl4-openssl-dev libgrpc++-dev libmimalloc-dev libprotobuf-dev libsimdjson-dev libspdlog-dev libssl-dev \
	libre2-dev libyaml-cpp-dev libyaml-dev prometheus-cpp-dev rapidjson-dev
# WORKSPACE asks pkg-config about every library at once, so even a build without tests needs these.
BUILD_PACKAGES += libgmock-dev libgtest-dev
CONTROL_PLANE := python3 openssl etcd kube-apiserver helm

.PHONY: build demo test lint format bench fuzz images dist packages
.NOTPARALLEL:

build: packages
	@tools/run-bazel build $(BINARIES)

demo: build
	@tools/provide $(CONTROL_PLANE) kubectl >/dev/null
	@python3 e2e/demo.py $(if $(filter-out 0,$(KEEP)),--keep)

test: packages
	@tools/install-packages python3-pytest-xdist
	@tools/provide $(CONTROL_PLANE) kube-controller-manager kubectl grpcurl pytest chromium node_modules buildah >/dev/null
	@python3 tools/run_tests.py "$$(tools/provide pytest)"

lint: packages
	@tools/lint $(TARGETS)

format:
	@tools/lint --fix $(TARGETS)

bench: packages
	@tools/run-bazel build $(BINARIES) $(BENCH_BINARIES)
	@tools/provide $(CONTROL_PLANE) >/dev/null
	@PYTHONPATH=e2e python3 -m bench $(ARGS)

fuzz: packages
	@tools/fuzz $(or $(DURATION),60) $(FUZZERS)

images: build
	@tools/build-images dist

dist: build
	@tools/build-tarball dist

packages:
	@tools/install-packages $(BUILD_PACKAGES)
