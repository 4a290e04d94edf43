"""Parses widely used headers once, which otherwise takes most of g++'s time."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")

def _precompiled_header(ctx):
    toolchain = find_cpp_toolchain(ctx)
    header = ctx.actions.declare_file(ctx.label.name + ".h")

    # clang's format names the sandbox's files, so it gets an empty header.
    is_gcc = toolchain.compiler == "gcc"
    ctx.actions.write(header, "".join(['#include "{}"\n'.format(path) for path in ctx.attr.headers if is_gcc]))
    context = cc_common.merge_compilation_contexts(compilation_contexts = [dep[CcInfo].compilation_context for dep in ctx.attr.deps])
    outputs = [header]
    if is_gcc:
        outputs.append(ctx.actions.declare_file(header.basename + ".gch"))
        features = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain)
        variables = cc_common.create_compile_variables(
            cc_toolchain = toolchain,
            feature_configuration = features,
            source_file = header.path,
            output_file = outputs[1].path,
            user_compile_flags = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts + ctx.attr.copts + ["-xc++-header"],
            quote_include_directories = context.quote_includes,
            system_include_directories = context.system_includes,
            preprocessor_defines = context.defines,
            use_pic = True,
        )
        ctx.actions.run(
            executable = cc_common.get_tool_for_action(feature_configuration = features, action_name = "c++-compile"),
            arguments = cc_common.get_memory_inefficient_command_line(
                feature_configuration = features,
                action_name = "c++-compile",
                variables = variables,
            ),
            inputs = depset([header], transitive = [context.headers]),
            outputs = outputs[1:],
            use_default_shell_env = True,
            mnemonic = "PrecompileHeader",
        )

    # Its users need the same definitions, or g++ sets it aside.
    own = cc_common.create_compilation_context(headers = depset(outputs))
    return [
        DefaultInfo(files = depset(outputs)),
        CcInfo(compilation_context = cc_common.merge_compilation_contexts(compilation_contexts = [own, context])),
    ]

precompiled_header = rule(
    doc = "Makes NAME.h and NAME.h.gch, for `-include`. clang-tidy does without them, and so finds missing includes.",
    implementation = _precompiled_header,
    attrs = {
        "headers": attr.string_list(doc = "As they are included."),
        "copts": attr.string_list(doc = "Those of its users."),
        "deps": attr.label_list(providers = [CcInfo]),
    },
    fragments = ["cpp"],
    toolchains = use_cpp_toolchain(),
)
