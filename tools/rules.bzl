"""The rules that Berth's own code is built with."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")
load(":precompiled_header.bzl", "precompiled_header")

_WARNINGS = [
    "-Wall",
    "-Wextra",
    "-Wshadow=local",
    "-Werror",
    # Designated initialisers leave the other members at their defaults on purpose.
    "-Wno-missing-field-initializers",
    # g++ 12 reports these falsely inside the standard library.
    "-Wno-maybe-uninitialized",
    "-Wno-restrict",
]

# A test's own code is compiled without optimisation, which halves its compile time.
_UNOPTIMISED = ["-O0", "-U_FORTIFY_SOURCE"]

_COMMON_HEADERS = "algorithm array chrono deque functional map memory optional ranges set string variant vector".split(" ") + [
    "absl/container/btree_map.h",
    "absl/container/flat_hash_map.h",
    "absl/container/flat_hash_set.h",
    "absl/container/inlined_vector.h",
    "absl/functional/function_ref.h",
    "absl/status/statusor.h",
    "absl/strings/str_cat.h",
    "absl/strings/str_format.h",
    "absl/strings/str_join.h",
    "absl/time/time.h",
]

# The packages whose files nearly all include more than that, by the package that precompiles it for them.
_PRECOMPILED_FOR = {
    "core/model": ["core/" + it for it in "census engine gang history moves placement preemption queues reservation".split(" ")],
    "core/engine": ["core/" + it for it in "journal replay rest rpc si views whatif".split(" ")],
    "k8shim/cache": ["k8shim/" + it for it in "binding dry_run events feed gangs migration preemption spark swm".split(" ")],
}

def _precompiling_package():
    for package, users in _PRECOMPILED_FOR.items():
        if native.package_name() in users:
            return package
    return "tools"

def berth_precompiled(name, headers = [], deps = [], for_tests = False, **kwargs):
    precompiled_header(
        name = name,
        headers = _COMMON_HEADERS + headers,
        copts = _WARNINGS + (_UNOPTIMISED if for_tests else []),
        deps = deps + ["@system//:absl"],
        **kwargs
    )

def berth_library(name, implementation_deps = [], **kwargs):
    package = _precompiling_package()
    precompiled = ["//{}:precompiled".format(package)]
    cc_library(
        name = name,
        copts = _WARNINGS + ["-include", package + "/precompiled.h"],
        implementation_deps = implementation_deps + precompiled,
        # g++ does not report what it reads precompiled, so Bazel would not rebuild after those headers change.
        additional_compiler_inputs = precompiled,
        **kwargs
    )

def berth_binary(name, deps = [], **kwargs):
    cc_binary(
        name = name,
        copts = _WARNINGS + ["-include", "tools/precompiled.h"],
        deps = deps + ["//tools:precompiled"],
        **kwargs
    )

def berth_test(name, deps = [], size = "small", **kwargs):
    cc_test(
        name = name,
        copts = _WARNINGS + _UNOPTIMISED + ["-include", "tools/precompiled_for_tests.h"],
        deps = deps + ["//tools:precompiled_for_tests", "@system//:gtest_main"],
        size = size,
        **kwargs
    )

def berth_thread_test(name, deps = [], **kwargs):
    """A test under ThreadSanitizer, which watches only the code among its own sources.

    Args:
      name: The test's name.
      deps: Libraries, which must not synchronise threads by means of their own atomics.
      **kwargs: As for cc_binary.
    """
    cc_binary(
        name = name + "_program",
        testonly = True,
        copts = _WARNINGS + ["-O1", "-g", "-fsanitize=thread"],
        linkopts = ["-fsanitize=thread"],
        deps = deps + ["@system//:gtest_main"],
        **kwargs
    )

    # buildifier: disable=native-sh-test
    native.sh_test(
        name = name,
        srcs = ["//tools:fixed-addresses"],
        args = ["$(rootpath {}_program)".format(name)],
        data = [name + "_program"],
        size = "small",
    )

def berth_fuzzer(name, deps, **kwargs):
    """From X_fuzzer.cc: a libFuzzer program for `make fuzz`, and a test that runs the inputs in corpus/X.

    Args:
      name: X_fuzzer.
      deps: Libraries.
      **kwargs: As for cc_library.
    """
    stem = name.removesuffix("_fuzzer")
    berth_library(
        name = stem + "_fuzz_target",
        testonly = True,
        srcs = [name + ".cc"],
        alwayslink = True,
        deps = deps + ["//common:check", "//common/fuzzing:target"],
        **kwargs
    )
    cc_binary(
        name = name,
        testonly = True,
        linkopts = ["-fsanitize=fuzzer"],
        tags = ["manual"],
        deps = [stem + "_fuzz_target"],
    )
    cc_test(
        name = stem + "_corpus_test",
        args = ["{}/corpus/{}".format(native.package_name(), stem)],
        data = native.glob(["corpus/{}/*".format(stem)], allow_empty = False),
        size = "small",
        deps = [stem + "_fuzz_target", "//common/fuzzing:run_corpus"],
    )

def berth_proto(name, src, imports = [], deps = [], service = False):
    """Generates `name` (messages) and, for a service, `name`_grpc. Include them as "berth/v1/x.pb.h".

    Args:
      name: The messages' library.
      src: A .proto file, by its import path.
      imports: The .proto files that it imports, directly or not.
      deps: Their libraries.
      service: Whether the file defines a service.
    """
    stem = src.removesuffix(".proto")
    command = "protoc -I{} --cpp_out=$(RULEDIR) $(location {})".format(native.package_name(), src)
    outs = [stem + ".pb.h", stem + ".pb.cc"]
    if service:
        command += " --grpc_out=$(RULEDIR) --plugin=protoc-gen-grpc=$$(command -v grpc_cpp_plugin)"
        outs += [stem + ".grpc.pb.h", stem + ".grpc.pb.cc"]
        cc_library(
            name = name + "_grpc",
            srcs = [stem + ".grpc.pb.cc"],
            hdrs = [stem + ".grpc.pb.h"],
            tags = ["generated"],
            deps = [name, "@system//:grpc"],
        )
    native.genrule(name = name + "_sources", srcs = [src] + imports, outs = outs, cmd = command)
    cc_library(
        name = name,
        srcs = [stem + ".pb.cc"],
        hdrs = [stem + ".pb.h"],
        includes = ["."],
        tags = ["generated"],
        deps = deps + ["@system//:protobuf"],
    )
