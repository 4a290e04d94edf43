"""Offers the system's C++ libraries as Bazel targets."""

_LIBRARY = """
cc_library(
    name = {name},
    defines = {defines},
    linkopts = {linkopts},
    visibility = ["//visibility:public"],
)
"""

def _pkg_config(ctx, option, packages):
    result = ctx.execute(["pkg-config", option] + packages)
    if result.return_code != 0:
        fail("pkg-config does not know {}; `make build` installs it.\n{}".format(packages, result.stderr))
    return [word for word in result.stdout.replace("\n", " ").split(" ") if word]

def _system_libraries(ctx):
    targets = []
    for name, packages in ctx.attr.packages.items():
        defines = [flag[2:] for flag in _pkg_config(ctx, "--cflags", packages) if flag.startswith("-D")]

        # Bazel does not track system headers, so the version keeps cached objects from outliving an upgrade.
        defines.append("BERTH_{}_VERSION={}".format(name.upper(), _pkg_config(ctx, "--modversion", packages)[0]))
        linkopts = _pkg_config(ctx, "--libs", packages)
        targets.append(_LIBRARY.format(name = repr(name), defines = repr(defines), linkopts = repr(linkopts)))
    for name, linkopts in ctx.attr.without_pkg_config.items():
        targets.append(_LIBRARY.format(name = repr(name), defines = "[]", linkopts = repr(linkopts)))
    ctx.file("BUILD.bazel", "".join(targets))

system_libraries = repository_rule(
    implementation = _system_libraries,
    attrs = {
        "packages": attr.string_list_dict(doc = "Target name to pkg-config packages."),
        "without_pkg_config": attr.string_list_dict(doc = "Target name to link flags."),
    },
    local = True,
)
