"""Reasons about archived objects and their witnesses."""

from solpi_doctor.catalogue.finding import Reason

_VERIFY = "solpi-doctor recall-verify --all"

RECALL_UNAVAILABLE = Reason(
    code="RECALL_UNAVAILABLE",
    severity="error",
    title="Archived output cannot be recalled",
    meaning="`obs_recall` is inactive or belongs to another extension, or an object is missing, "
    "unreadable or not a regular file.",
    impact="The model is left with a placeholder or a receipt and cannot get the text behind it. "
    "The session log still holds an observation's text. A reducer archive is the only copy.",
    detection="From the tools that Pi really sends, from failed recalls in a session log, and by "
    "opening each object that a ledger row, a journal entry or a receipt names.",
    steps=(
        "If the tool is missing, add `obs_recall` to `--tools`, or take it off `--exclude-tools`.",
        "If an observation is missing, resume its session and send a prompt: SoL-Pi writes it "
        "again while its result is still in the model's context.",
        "If a reducer archive is missing, restore it from a backup, or run its command again.",
        "If the log was moved or copied, bring the `sol-pi` folder that lay beside it.",
    ),
    confirm=_VERIFY,
)
HASH_MISMATCH = Reason(
    code="HASH_MISMATCH",
    severity="error",
    title="An object is not what was archived",
    meaning="An object's SHA-256 differs from the one that a sidecar, the ledger, the session log "
    "or a reducer archive's own name gives. A kill or a full disk can leave an object cut short.",
    impact="`obs_recall` checks no hash, so it hands the model the damaged text as a success. "
    "SoL-Pi never repairs the file, and sends that result in full on every request.",
    detection="The object is hashed in one pass and held against every witness. The finding says "
    "which witnesses side with the object.",
    steps=(
        "Move the damaged file out of its folder and keep it. Do not edit it.",
        "For an observation, resume the session and send a prompt: SoL-Pi writes it again from "
        "the log while its result is still in the model's context.",
        "For a reducer archive, restore it from a backup, or run its command again.",
        "If other witnesses side with the object, restore the one that differs from a backup.",
    ),
    confirm=_VERIFY,
)
SOURCE_CHANGED_DURING_READ = Reason(
    code="SOURCE_CHANGED_DURING_READ",
    severity="error",
    title="A file changed while it was being read",
    meaning="Something wrote to, replaced or removed an object or its sidecar during the check.",
    impact="The bytes that were read prove nothing, for or against. SoL-Pi writes an object once, "
    "so a file that keeps changing has another writer.",
    detection="Size, modification time and change time are compared before and after the read, "
    "and the name must still lead to the same file.",
    steps=(
        "Run the check again.",
        "If it happens again, stop what writes there, such as a sync or backup program.",
    ),
    confirm=_VERIFY,
)
SYMLINK_NOT_ALLOWED = Reason(
    code="SYMLINK_NOT_ALLOWED",
    severity="error",
    title="The archive holds a symbolic link",
    meaning="The `sol-pi` folder, or a folder, object, ledger or sidecar below it, is a link. "
    "Links above `sol-pi` are fine.",
    impact="A link can pass off any file as evidence, so nothing behind it is read. SoL-Pi "
    "refuses a linked object too, and then sends that result in full.",
    detection="Each part of the path is opened from its parent's descriptor, without following.",
    steps=(
        "Find out who made the link. If you trust its target, put a real copy in its place.",
        "To keep archives on another disk, link the whole sessions folder instead.",
    ),
    confirm=_VERIFY,
)
METADATA_INVALID = Reason(
    code="METADATA_INVALID",
    severity="error",
    title="A sidecar is malformed",
    meaning="A sidecar cannot be read, is not a JSON object, or has a hash key and breaks "
    "`sidecar.v1.schema.json`.",
    impact="It cannot vouch for its object, which counts as failed. The finding says whether "
    "other witnesses side with the object.",
    detection="Every `<id>*.json` beside the object is parsed and held against the schema.",
    steps=(
        "Restore the sidecar from where it came, or export the evidence again to a new folder.",
    ),
    confirm=_VERIFY,
)
METADATA_MISMATCH = Reason(
    code="METADATA_MISMATCH",
    severity="error",
    title="A record disagrees with its object, though no hash does",
    meaning="A sidecar, a ledger row, a journal entry or a receipt gives another id or count than "
    "the object has, or a receipt quotes text that is not at that line of its archive.",
    impact="Where a hash agrees, the object's bytes are sound and the record is wrong. The model "
    "may have relied on a wrong quote.",
    detection="Bytes, UTF-16 characters and lines are counted as SoL-Pi counts them, and each "
    "quote is looked up in the archive.",
    steps=(
        "Keep both files as they are, and restore the record from a backup or a new export.",
        "Read the archive itself before you rely on a receipt.",
    ),
    confirm=_VERIFY,
)
INTEGRITY_UNVERIFIED = Reason(
    code="INTEGRITY_UNVERIFIED",
    severity="warning",
    title="Nothing vouches for an object",
    meaning="The object can be read, but no sidecar, `full` ledger row or session log has its "
    "hash. An observation's name alone cannot verify it.",
    impact="It may be intact or damaged.",
    detection="No witness with a full hash was found for the object.",
    steps=(
        "Put the session's log back beside its `sol-pi` folder, and check again.",
        "To pass evidence on, use `solpi-doctor evidence --export DIR`, which adds sidecars.",
    ),
    confirm=_VERIFY,
)
METADATA_UNRECOGNISED = Reason(
    code="METADATA_UNRECOGNISED",
    severity="warning",
    title="A sidecar is in an unknown format",
    meaning="A JSON object beside an object has neither `contentHash` nor `sha256`. The sidecar "
    "schema is this project's own; a fork may write another.",
    impact="That file is no witness. The object is judged by the others.",
    detection="Every `<id>*.json` beside the object is parsed.",
    steps=("Keep the file, and verify the object with its session log or ledger in place.",),
    confirm=_VERIFY,
)
SIDECAR_MISSING = Reason(
    code="SIDECAR_MISSING",
    severity="error",
    title="An object has no sidecar",
    meaning="`--require-sidecar` was given, and no sidecar in a known format is beside the object.",
    impact="Upstream SoL-Pi writes no sidecars, so this is normal in a session's own folder. In an "
    "export it means that the copy is incomplete.",
    detection="No `<id>*.json` with a hash lies beside the object.",
    steps=(
        "For an export, copy the whole folder again.",
        "For a session's own folder, leave out `--require-sidecar`.",
    ),
    confirm=f"{_VERIFY} --require-sidecar",
)
SIDECAR_ORPHANED = Reason(
    code="SIDECAR_ORPHANED",
    severity="warning",
    title="A sidecar has no object",
    meaning="A sidecar is there and its object is not. It is an error under `--require-sidecar`.",
    impact="The object was removed, or lost when the folder was copied.",
    detection="An `<id>*.json` has no `<id>.txt` beside it, and nothing else names the object.",
    steps=("Copy the whole folder again, or export the evidence again to a new folder.",),
    confirm=_VERIFY,
)
NOTHING_TO_VERIFY = Reason(
    code="NOTHING_TO_VERIFY",
    severity="warning",
    title="No archived object was found",
    meaning="The sessions or the folder hold no object, and no record says that they should. It "
    "is an error under `--require-sidecar`.",
    impact="Nothing was checked. That is normal for a session with no large output, and is also "
    "what the wrong folder looks like.",
    detection="No object file, ledger row, journal entry or receipt was found.",
    steps=("If you expected objects, pass `--all-projects`, `--session FILE` or `--root DIR`.",),
    confirm=f"{_VERIFY} --all-projects",
)
SYMLINK_CHECK_WEAK = Reason(
    code="SYMLINK_CHECK_WEAK",
    severity="info",
    title="This system allows only a weaker check for links",
    meaning="Windows cannot open a file relative to a folder's descriptor, so each part of a path "
    "is tested for a link first and opened afterwards.",
    impact="A link that is swapped in between the two steps goes unseen, and so can a rewrite "
    "during the read that restores the file's time. Hashes are checked as everywhere.",
    detection="Python reports no support for `dir_fd`.",
    steps=("Verify while nothing else writes to the folder, or verify a copy on Linux.",),
    confirm=_VERIFY,
)
EXPORT_FAILED = Reason(
    code="EXPORT_FAILED",
    severity="error",
    title="The export was not written",
    meaning="There was no verified object to export, the new folder could not be written, or an "
    "object changed after it was verified.",
    impact="No export is left, not even a part of one. The archive is untouched.",
    detection="Each object is hashed again while it is copied, and each write is checked.",
    steps=("Export again, to a new folder on a disk that has room and that you can write to.",),
    confirm="solpi-doctor evidence",
)
BUNDLE_UNREADABLE = Reason(
    code="BUNDLE_UNREADABLE",
    severity="error",
    title="One of several bundles cannot be read",
    meaning="A file given to `doctor --from` is cut short, packed in an archive, of a newer "
    "format or no bundle. What merely lies in a folder of bundles, and is none, is a warning.",
    impact="Nothing is known of that machine. The other bundles are judged as usual.",
    detection="Each file is read by itself, and held against the bundle's format.",
    steps=("Replace the file, or leave it out.",),
    confirm="solpi-doctor doctor --from FILE",
)
