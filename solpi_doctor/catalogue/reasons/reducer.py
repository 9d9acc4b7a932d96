"""Reasons about the evidence-preserving reducer."""

from solpi_doctor.catalogue.finding import Reason

_TRACE = "solpi-doctor trace --type reducer"
_UNTOUCHED = "The model got the output as Pi gave it. Nothing is lost."
_ROUTE_KEYS = "`evidencePreservingReducerProvider` and `evidencePreservingReducerModel`"

SOURCE_UNDER_MIN_BYTES = Reason(
    code="SOURCE_UNDER_MIN_BYTES",
    severity="info",
    title="The output was too short to reduce",
    meaning="The reducer leaves output of under 4,096 bytes alone.",
    impact=_UNTOUCHED,
    detection="SoL-Pi records nothing for this skip, so its size gate is replayed on the log.",
    steps=("Nothing needs fixing.",),
    confirm=_TRACE,
)
REDUCER_COMMAND_NOT_LISTED = Reason(
    code="REDUCER_COMMAND_NOT_LISTED",
    severity="info",
    title="The command is not one that the reducer takes",
    meaning="The reducer takes a fixed list of build and test commands, such as `pytest`, `make`, "
    "`cargo`, `go test` and `npm test`, each as whole words. `npm run test`, `./pytest` and "
    "`make;` do not match.",
    impact=_UNTOUCHED,
    detection="SoL-Pi records nothing for this skip, so its command gate is replayed on each "
    "output that was long enough to reduce.",
    steps=(
        "Nothing needs fixing. To have a test run reduced, spell it as the list does: "
        "`npm test`, not `npm run test`.",
    ),
    confirm=_TRACE,
)
REDUCER_BUDGET_EXHAUSTED = Reason(
    code="REDUCER_BUDGET_EXHAUSTED",
    severity="info",
    title="The output was too long to reduce",
    meaning="The reducer sends at most 600,000 characters to its model.",
    impact="The model got the output as Pi truncated it. The reducer archived nothing.",
    detection="The reducer's journal has the fallback `source-over-max-chars`.",
    steps=("Make the command print less, with a quiet flag or fewer tests at a time.",),
    confirm=_TRACE,
)
REMOTE_REDUCTION_NOT_ALLOWED = Reason(
    code="REMOTE_REDUCTION_NOT_ALLOWED",
    severity="info",
    title="The output was not sent to the reducer's model",
    meaning="The output looked as if it held a secret: a word such as `api_key`, `bearer` or "
    "`secret`, then `=` or `:`. One fork also uses this code when its remote switch is off.",
    impact="The reducer sent nothing. The session's own model still got the output, and "
    "ObservationPack may archive it.",
    detection="The reducer's journal has the fallback `likely-secret`.",
    steps=(
        "If the command prints a real credential, stop it from doing so and replace the "
        "credential. Otherwise nothing needs fixing.",
    ),
    confirm=_TRACE,
)
REDUCER_NO_SAVING = Reason(
    code="REDUCER_NO_SAVING",
    severity="info",
    title="The receipt was no smaller than the output",
    meaning="The reducer's model answered well, but its quotes took as much room as the output.",
    impact=_UNTOUCHED,
    detection="The reducer's journal has the fallback `receipt-not-smaller`.",
    steps=("Nothing needs fixing.",),
    confirm=_TRACE,
)
REDUCER_ROUTE_UNAVAILABLE = Reason(
    code="REDUCER_ROUTE_UNAVAILABLE",
    severity="warning",
    title="The reducer's model is unknown or has no credentials",
    meaning="The reducer calls a model of its own, never the session's. By default that is "
    "`gpt-5.6-luna` of `openai-codex`. Pi does not know the model, or you are not logged in to "
    "its provider.",
    impact="Nothing is ever reduced, and Pi shows no error.",
    detection="Live: Pi's model registry is asked whether the model and a credential exist. In a "
    "log: the fallback `reducer-model-unavailable`, or a provider that is not configured.",
    steps=(
        f"Log in to the provider with `/login` in Pi, or set {_ROUTE_KEYS} in sol-pi.json to a "
        "pair that `pi --list-models` shows.",
    ),
    confirm="solpi-doctor doctor",
)
REDUCER_CALL_FAILED = Reason(
    code="REDUCER_CALL_FAILED",
    severity="warning",
    title="The call to the reducer's model failed",
    meaning="The provider answered with an error, or gave no answer within 90 seconds.",
    impact="The model got the full output, after the wait. Nothing is lost.",
    detection="The reducer's journal has the fallback `model-response-error`, "
    "`model-call-timeout` or `model-call-exception`.",
    steps=(
        "Read the provider's error with `solpi-doctor trace --type reducer --content`, and check "
        "its login, quota and status.",
        f"If it keeps failing, choose another route with {_ROUTE_KEYS}.",
    ),
    confirm=_TRACE,
)
REDUCER_RECEIPT_REJECTED = Reason(
    code="REDUCER_RECEIPT_REJECTED",
    severity="warning",
    title="The reducer's answer failed SoL-Pi's checks",
    meaning="The answer was not bare JSON, had the wrong hash or status, quoted text that is not "
    "in the output, or left out the failure.",
    impact="The check did its job: the model got the full output. The call was wasted.",
    detection="The reducer's journal has the fallback `invalid-json`, `schema-mismatch`, "
    "`unverifiable-quote` or `missing-failure-evidence`.",
    steps=(f"If it happens often, choose a more capable model with {_ROUTE_KEYS}.",),
    confirm=_TRACE,
)
REDUCER_FALLBACK_OTHER = Reason(
    code="REDUCER_FALLBACK_OTHER",
    severity="info",
    title="The reducer stood back for another reason",
    meaning="A later SoL-Pi or a fork journalled a reason that has no code here, such as "
    "`exit-state-mismatch`, or the journal of a call stops before its outcome.",
    impact=_UNTOUCHED,
    detection="The finding gives the reason as the journal names it.",
    steps=("Look the reason up in the SoL-Pi that you run.",),
    confirm=_TRACE,
)
REDUCER_DID_NOT_RUN = Reason(
    code="REDUCER_DID_NOT_RUN",
    severity="info",
    title="The reducer passed over an output that it would take",
    meaning="The command and the size pass the reducer's gates, and its journal says nothing. It "
    "was off or not loaded at the time, or it met a damaged archive file and gave up.",
    impact=_UNTOUCHED,
    detection="Inferred by replaying the gates on the log. In `doctor` it is an error: the reducer "
    "is on, and the running SoL-Pi has no hook on tool results.",
    steps=(
        "If you switched the reducer on while Pi was running, type `/reload` in Pi.",
        "Run `solpi-doctor recall-verify --all` to rule out a damaged archive.",
    ),
    confirm=_TRACE,
)
REDUCER_ROUTE_UNVERIFIED = Reason(
    code="REDUCER_ROUTE_UNVERIFIED",
    severity="info",
    title="The reducer's route could not be checked offline",
    meaning="The provider lists its models online, or its cloud credentials are kept outside Pi.",
    impact="The reducer may work. Only a real session can show it.",
    detection="The offline Pi lacks the model or a credential, and the provider is of a kind for "
    "which that proves nothing.",
    steps=("Let Pi run a test command with long output, then run `solpi-doctor status`.",),
    confirm="solpi-doctor status",
)
REDUCER_SENDS_LOGS = Reason(
    code="REDUCER_SENDS_LOGS",
    severity="info",
    title="Build and test logs go to the reducer's provider",
    meaning="With the reducer on, long output of build and test commands is sent to its own "
    "model, whichever model the session uses. There is no separate consent switch.",
    impact="That provider sees your logs. The secret filter is narrow: it misses `password=`.",
    detection="From the effective sol-pi.json.",
    steps=(
        f"If the logs may not go there, choose another route with {_ROUTE_KEYS}, or set "
        '`"evidencePreservingReducer": false`.',
    ),
    confirm="solpi-doctor check-config",
)
