workspace(name = "berth")

load("//tools:system_libraries.bzl", "system_libraries")

local_repository(
    name = "rules_cc",
    path = "tools/bazel_stubs",
)

# Each becomes @system//:<name>, made of these pkg-config packages.
system_libraries(
    name = "system",
    packages = {
        "absl": [
            "absl_flat_hash_map",
            "absl_flat_hash_set",
            "absl_statusor",
            "absl_str_format",
            "absl_strings",
            "absl_time",
        ],
        "absl_flags": [
            "absl_flags",
            "absl_flags_parse",
            "absl_flags_reflection",
        ],
        "crypto": ["libcrypto"],
        "curl": ["libcurl"],
        "grpc": ["grpc++"],
        "gtest_main": ["gmock_main"],
        "libyaml": ["yaml-0.1"],
        "prometheus": ["prometheus-cpp-core"],
        "protobuf": ["protobuf"],
        "rapidjson": ["RapidJSON"],
        "re2": ["re2"],
        "simdjson": ["simdjson"],
        "spdlog": ["spdlog"],
        "ssl": ["openssl"],
        "yaml_cpp": ["yaml-cpp"],
        "zlib": ["zlib"],
    },
    without_pkg_config = {
        "mimalloc": [
            "-Wl,--push-state,--no-as-needed",
            "-lmimalloc",
            "-Wl,--pop-state",
        ],
        "boost": [],
        "grpc_reflection": [
            "-Wl,--push-state,--no-as-needed",
            "-lgrpc++_reflection",
            "-Wl,--pop-state",
        ],
    },
)
