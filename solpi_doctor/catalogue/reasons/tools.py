"""Reasons about who owns a tool and what the model is sent."""

from solpi_doctor.catalogue.finding import Reason

_LIVE = "solpi-doctor doctor"
_SHOW_AGAIN = "Undo what the finding names: a Pi flag, `defaultTools`, or an extension's mode."

TOOL_SURFACE_UNVERIFIED = Reason(
    code="TOOL_SURFACE_UNVERIFIED",
    severity="warning",
    title="No running Pi confirmed the tools",
    meaning="There is no live answer, or only part of one: `--static`, Pi did not start or "
    "answer, or the stage differs from your set-up in a way that may matter. An extension that "
    "fails where the stage may be the cause is reported so, and is not blamed.",
    impact="Whether the model gets SoL-Pi's tools is unknown. Unknown is not a pass.",
    detection="The finding says why the live probe gave no full answer.",
    steps=(
        "Clear any error above, then run `solpi-doctor doctor` without `--static`.",
        "If the stage cannot run this set-up, use Pi once and run `solpi-doctor status`.",
    ),
    confirm=_LIVE,
)
FUSION_TOOL_SHADOWED = Reason(
    code="FUSION_TOOL_SHADOWED",
    severity="error",
    title="Another extension owns edit or write",
    meaning="Pi gives a tool to the extension that loads first, and says nothing. The order is "
    "`-e`, the project's loose extensions, yours, the project's packages, then yours.",
    impact="The model is not offered `then_run`. If it sends one, the file changes and the "
    "command never runs.",
    detection="The live probe asks Pi for each tool's owner. Else source text gives a guess.",
    steps=(
        "Load SoL-Pi first. The other extension then loses that tool.",
        "Or turn the other extension off, or set `actionFusion` to false to keep it as it is.",
    ),
    confirm="solpi-doctor graph",
)
FUSION_TOOL_INACTIVE = Reason(
    code="FUSION_TOOL_INACTIVE",
    severity="error",
    title="SoL-Pi's edit or write does not reach the model",
    meaning="A flag or `defaultTools` leaves the tool out, or an extension hides it.",
    impact="The model cannot use `then_run` with that tool.",
    detection="The live probe reads the tools in a request, after every extension's hooks.",
    steps=(_SHOW_AGAIN,),
    confirm=_LIVE,
)
OCC_TOOL_UNAVAILABLE = Reason(
    code="OCC_TOOL_UNAVAILABLE",
    severity="error",
    title="SoL-Pi's update_plan does not reach the model",
    meaning="`update_plan` is left out, hidden, or owned by another extension.",
    impact="No plan step is ever completed, so Online Context Compact never compacts.",
    detection="The live probe asks Pi for the owner, and reads the tools in a request.",
    steps=(_SHOW_AGAIN, "If another extension owns the name, load SoL-Pi first."),
    confirm=_LIVE,
)
TOOL_VIA_CODEMODE = Reason(
    code="TOOL_VIA_CODEMODE",
    severity="info",
    title="The tools are reached through codemode",
    meaning='With `codemode.mode` set to "only", the model is sent `codemode` and no other tool.',
    impact="Scripts can still call SoL-Pi's tools, and `then_run` works. Such calls leave no "
    "result of their own in the session log.",
    detection="The live probe; or inferred, when an MCP server would switch codemode on.",
    steps=("Nothing to do. Remove `codemode.mode` to send the tools directly.",),
    confirm=_LIVE,
)
TOOL_TAKEN_BY_SOLPI = Reason(
    code="TOOL_TAKEN_BY_SOLPI",
    severity="warning",
    title="SoL-Pi took another extension's tool",
    meaning="An extension that loads after SoL-Pi claims the same tool, and silently loses it.",
    impact="That extension's tool never runs, which can break its other tools.",
    detection="The live probe lists every claim, the losing ones too.",
    steps=("Turn off whichever you need less: that extension, or the mechanism with the tool.",),
    confirm="solpi-doctor graph",
)
EXECUTION_BACKEND_UNSUPPORTED = Reason(
    code="EXECUTION_BACKEND_UNSUPPORTED",
    severity="error",
    title="Action Fusion is on, and bash is not Pi's own",
    meaning="`bash` is missing, inactive or another extension's. `then_run` never uses that tool: "
    "it starts a local shell of its own.",
    impact="Commands escape a sandbox, or run here while `bash` runs on another machine, or run "
    "although you took `bash` away.",
    detection="The live probe asks Pi for the owner and state of `bash`. Another extension's is "
    "an error only if it was called, and did not start a plain local shell.",
    steps=("Set `actionFusion` to false, or go back to Pi's own `bash`.",),
    confirm=_LIVE,
)
THEN_RUN_SHELL_MISMATCH = Reason(
    code="THEN_RUN_SHELL_MISMATCH",
    severity="warning",
    title="then_run ignores your shell settings",
    meaning="`shellPath` or `shellCommandPrefix` is set, and this SoL-Pi does not read them.",
    impact="A command can pass through `bash` and fail through `then_run`, or the reverse.",
    detection="Pi's settings, and whether SoL-Pi's source reads those keys.",
    steps=("Update SoL-Pi, remove the setting, or set `actionFusion` to false.",),
    confirm="solpi-doctor doctor --static",
)
THEN_RUN_BYPASSES_GUARD = Reason(
    code="THEN_RUN_BYPASSES_GUARD",
    severity="info",
    title="An extension that watches tool calls will not see then_run as bash",
    meaning="`then_run` raises no `bash` call. It is only an argument of `edit` or `write`.",
    impact="A guard that asks before dangerous commands does not ask for these.",
    detection="The live probe lists the extensions that handle `tool_call`.",
    steps=("If it guards `bash`, have it check `then_run.command` too, or turn fusion off.",),
    confirm="solpi-doctor graph",
)
