"""Runs clang-tidy as one action per source file, so that Bazel's caches skip what has not changed."""

# Prints only on failure, because a clean run still counts the warnings that it suppressed in system headers.
_COMMAND = 'if report=$("${@:2}" 2>&1); then touch "$1"; else echo "$report" >&2; exit 1; fi'

def _clang_tidy(target, ctx):
    if CcInfo not in target or "generated" in ctx.rule.attr.tags:
        return []
    private = getattr(ctx.rule.attr, "implementation_deps", [])
    context = cc_common.merge_compilation_contexts(
        compilation_contexts = [each[CcInfo].compilation_context for each in [target] + private],
    )

    # No warning flags: they are g++'s, and the build enforces them.
    flags = ctx.actions.args()
    flags.add_all(ctx.fragments.cpp.cxxopts)
    flags.add_all(context.defines, format_each = "-D%s")
    flags.add_all(target[CcInfo].compilation_context.local_defines, format_each = "-D%s")
    flags.add_all(context.quote_includes, before_each = "-iquote")
    flags.add_all(context.includes, format_each = "-I%s")
    flags.add_all(context.system_includes, before_each = "-isystem")

    stamps = []
    for source in getattr(ctx.rule.files, "srcs", []):
        if source.extension != "cc" or not source.is_source:
            continue
        stamp = ctx.actions.declare_file("_clang_tidy/{}/{}.ok".format(target.label.name, source.short_path))
        config = ctx.file._config
        ctx.actions.run_shell(
            command = _COMMAND,
            arguments = [stamp.path, ctx.attr.program, "--quiet", "--config-file=" + config.path, source.path, "--", flags],
            inputs = depset([source, config], transitive = [context.headers]),
            outputs = [stamp],
            env = {"CLANG_TIDY_VERSION": ctx.attr.version},
            mnemonic = "ClangTidy",
            progress_message = "Linting " + source.short_path,
        )
        stamps.append(stamp)
    return [OutputGroupInfo(clang_tidy = depset(stamps))]

clang_tidy = aspect(
    implementation = _clang_tidy,
    attrs = {
        "program": attr.string(doc = "The path of clang-tidy.", mandatory = True),
        "version": attr.string(doc = "Keeps cached results from outliving an upgrade.", mandatory = True),
        "_config": attr.label(default = "//:.clang-tidy", allow_single_file = True),
    },
    fragments = ["cpp"],
)
