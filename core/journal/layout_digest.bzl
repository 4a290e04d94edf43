"""Makes a header with a digest of the core's headers, so that saved state is never loaded into another layout."""

def _layout_digest(ctx):
    headers = depset(transitive = [each[CcInfo].compilation_context.headers for each in ctx.attr.deps]).to_list()
    own = sorted([header.path for header in headers if header.path.startswith("core/")])
    ctx.actions.run_shell(
        inputs = headers,
        outputs = [ctx.outputs.out],
        arguments = [ctx.outputs.out.path] + own,
        command = """printf '#pragma once\\nnamespace berth::journal { inline constexpr char kLayoutDigest[] = "%s"; }\\n' \
            "$(cat "${@:2}" | sha256sum | cut -c-12)" >"$1" """,
    )

layout_digest = rule(
    implementation = _layout_digest,
    attrs = {
        "deps": attr.label_list(providers = [CcInfo]),
        "out": attr.output(),
    },
)
