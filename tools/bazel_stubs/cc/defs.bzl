"""Stands in for rules_cc, which Bazel would download at start, by calling the native rules."""

# buildifier: disable=native-cc-library
def cc_library(name, **kwargs):
    native.cc_library(name = name, **kwargs)

# buildifier: disable=native-cc-binary
def cc_binary(name, **kwargs):
    native.cc_binary(name = name, **kwargs)

# buildifier: disable=native-cc-test
def cc_test(name, **kwargs):
    native.cc_test(name = name, **kwargs)

# buildifier: disable=native-cc-toolchain
def cc_toolchain(name, **kwargs):
    native.cc_toolchain(name = name, **kwargs)

# buildifier: disable=native-cc-toolchain-suite
def cc_toolchain_suite(name, **kwargs):
    native.cc_toolchain_suite(name = name, **kwargs)
