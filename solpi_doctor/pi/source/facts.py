"""What the files of one package say about whether it fits a Pi."""

from typing import Literal

from solpi_doctor.system.json.file import JsonProblem
from solpi_doctor.system.model import Frozen

FaultKind = Literal[
    "syntax",
    "type_syntax",
    "no_default",
    "unreadable",
    "unresolved",
    "package",
    "own_name",
    "pi_module",
    "pi_name",
    "pi_member",
    "cycle",
    "unchecked",
]
MISSING_FROM_PI: tuple[FaultKind, ...] = ("pi_module", "pi_name", "pi_member")


class SourceFault(Frozen):
    """`breaks` is false when loading gets past the fault, or for `pi_name` when it is unused."""

    kind: FaultKind
    path: str
    line: int | None = None
    column: int | None = None
    excerpt: str | None = None
    excerpt_column: int | None = None
    # The module. For `pi_member` it is the object, such as `ctx.ui`.
    specifier: str = ""
    name: str = ""
    breaks: bool = True
    # For `pi_name`: it is called outside any function, as the extension loads.
    stops_pi: bool = False
    # Every use is inside `try`.
    guarded: bool = False
    # What the code reads from the absent value. Node's error names only that.
    reads: tuple[str, ...] = ()
    # This Pi's changelog tells of its removal.
    was_pis: bool = False
    # For `cycle` its files, and for `own_name` the file that lacks the name.
    chain: tuple[str, ...] = ()


class Declared(Frozen):
    """Something that the manifest asks for, and where."""

    name: str
    line: int | None = None
    column: int | None = None
    wanted: str = ""
    installed: str | None = None


class PackageCode(Frozen):
    """`manifest_path` is None when there is no manifest. `directory` may be one loose file."""

    directory: str
    is_loose_file: bool = False
    name: str | None = None
    version: str | None = None
    manifest_path: str | None = None
    manifest_problem: JsonProblem | None = None
    manifest_has_bom: bool = False
    # Whether Pi would find an index file or a folder of its own here without the manifest.
    has_fallback: bool = True
    has_build_script: bool = False
    entry_points: tuple[str, ...] = ()
    absent_entries: tuple[Declared, ...] = ()
    # Its `engines`, and its peer ranges on what Pi provides. A range of `*` is left out.
    ranges: tuple[Declared, ...] = ()
    dependencies: tuple[str, ...] = ()
    absent_dependencies: tuple[Declared, ...] = ()
    source_files: int = 0
    faults: tuple[SourceFault, ...] = ()
    pi_api_known: bool = True
