"""Reasons that are found by reading the files of a checkout or an installed package."""

from solpi_doctor.catalogue.finding import Reason

_PREFLIGHT = "solpi-doctor preflight --static DIR"
_STOPS_PI = "Pi cannot load the extension, and exits 1 at every start until it is removed."

PI_API_MISSING = Reason(
    code="PI_API_MISSING",
    severity="error",
    title="The extension uses something that this Pi does not have",
    meaning="The extension uses a value from one of Pi's packages, a subpath of one, or a member "
    "of `pi` or `ctx`, that this version of Pi does not give to extensions.",
    impact="A missing subpath stops Pi at start. A missing name is `undefined`, so the extension "
    "loads and throws only when that line runs. For an installed package that is a warning, and "
    "info if every use is inside `try`. In `preflight` a name that is never used is a warning.",
    detection="The source is parsed, and each value taken from Pi is held against the exports in "
    "Pi's installed files. Types, and names that the code tests for first, are passed over. "
    "Members are held against Pi's type declarations, and are only inferred.",
    steps=(
        "Use a version of the extension that was written for this Pi, or the Pi that it names.",
        "If the extension is yours, look the name up in Pi's CHANGELOG.md.",
    ),
    confirm=_PREFLIGHT,
)
PI_API_UNVERIFIED = Reason(
    code="PI_API_UNVERIFIED",
    severity="warning",
    title="Imports from Pi could not be checked",
    meaning="Pi's JavaScript files were not found, as with a compiled binary; or a source file "
    "of the extension is over 4 MiB, or the extension has over 5,000 of them.",
    impact="A missing export would not be noticed before the line that uses it runs.",
    detection="Pi's extension loader is read for the modules that it provides.",
    steps=(
        "Pass `--pi` with an npm install of the same Pi version.",
        "For a bundled extension, check its source checkout instead.",
    ),
    confirm=_PREFLIGHT,
)
MANIFEST_MISSING = Reason(
    code="MANIFEST_MISSING",
    severity="info",
    title="The folder has no package.json",
    meaning="With no manifest, Pi looks for an `extensions` folder, then for `index.ts` or "
    "`index.js`.",
    impact="None if Pi finds an entry point. No version range or dependency is declared, so "
    "none is checked.",
    detection="The folder is looked at.",
    steps=("Check that this folder is the root of the extension's checkout.",),
    confirm=_PREFLIGHT,
)
MANIFEST_INVALID = Reason(
    code="MANIFEST_INVALID",
    severity="error",
    title="The extension's package.json is broken",
    meaning="It cannot be read, is not a JSON object, or its `pi.extensions` is not a list of "
    "paths. Pi 0.84.2 also fails on a byte order mark.",
    impact="Pi does not see the entry points that it lists. It falls back to an `extensions` "
    "folder or an index file, and fails to start if there is neither.",
    detection="The file is parsed by JavaScript's rules.",
    steps=("Correct package.json at the place shown, or restore it from version control.",),
    confirm=_PREFLIGHT,
)
ENTRY_POINT_MISSING = Reason(
    code="ENTRY_POINT_MISSING",
    severity="error",
    title="There is no extension to load",
    meaning="A path in `pi.extensions` does not exist, or the folder has no entry point at all.",
    impact="Pi skips a listed path that is absent without a word, so the package installs and "
    "does nothing. A folder with nothing of Pi's in it stops Pi at start.",
    detection="Entry points are looked for by Pi's rules.",
    steps=(
        "If the path is a build output, build the extension first.",
        "Otherwise check the folder, and the paths in `pi.extensions`.",
    ),
    confirm=_PREFLIGHT,
)
ENTRY_POINT_INVALID = Reason(
    code="ENTRY_POINT_INVALID",
    severity="error",
    title="An entry point has no default export",
    meaning="Pi calls the default export of each entry point. A helper file that lies directly "
    "in an `extensions` folder counts as an entry point too.",
    impact=_STOPS_PI,
    detection="From the file's export statements.",
    steps=(
        "Export the extension's function as default, or move a helper out of Pi's sight and "
        "list only the real entry points in `pi.extensions`.",
    ),
    confirm=_PREFLIGHT,
)
VERSION_RANGE_UNMET = Reason(
    code="VERSION_RANGE_UNMET",
    severity="warning",
    title="The extension asks for another Node or Pi",
    meaning="A range in `engines` or `peerDependencies` does not include the version here.",
    impact="Pi does not look at these ranges and loads the extension anyway, on a version that "
    "its author does not support. For an installed package, a Pi or Node that is newer than the "
    "range is only info: ranges lag behind releases.",
    detection="By npm's rules for ranges and pre-releases.",
    steps=("Use a version in that range, or a release of the extension that supports yours.",),
    confirm=_PREFLIGHT,
)
DEPENDENCY_MISSING = Reason(
    code="DEPENDENCY_MISSING",
    severity="error",
    title="A package that the extension needs is not installed",
    meaning="The package is in no `node_modules` at or above the importing file, and is not one "
    "that Pi provides. Pi installs the dependencies of npm and git packages, not of a folder.",
    impact=f"{_STOPS_PI} Only a warning when nothing imports the package at load.",
    detection="Each import that is not a type, and each entry of `dependencies`, is looked for as "
    "Node would. An import inside `try` is taken to be optional.",
    steps=("Run `npm install` in the checkout, after adding any undeclared package.",),
    confirm=_PREFLIGHT,
)
IMPORT_UNRESOLVED = Reason(
    code="IMPORT_UNRESOLVED",
    severity="error",
    title="An import names no file",
    meaning="A relative import leads nowhere or to a file that cannot be read, or it relies on "
    "the `paths` of tsconfig.json, which Pi does not read.",
    impact=f"{_STOPS_PI} Only a warning when the import is not made at load.",
    detection="Relative imports are followed from each entry point, with the endings and index "
    "files that Pi's loader tries.",
    steps=("Correct the path, minding its letter case, or restore or build the file.",),
    confirm=_PREFLIGHT,
)
EXPORT_MISSING = Reason(
    code="EXPORT_MISSING",
    severity="warning",
    title="One of the extension's own files lacks an export",
    meaning="A value is imported from another file of the same package, and used, but that file "
    "does not export it. The file was emptied, edited or left behind by half an update.",
    impact="The value is `undefined`, so the extension loads and throws where it uses it. For "
    "SoL-Pi it is an error once a trial has failed.",
    detection="Both files are parsed. A file with a default export, `export *` or CommonJS exports "
    "is not judged.",
    steps=("Restore the file from version control, or install the package afresh.",),
    confirm="solpi-doctor doctor",
)
ADDON_UNUSABLE = Reason(
    code="ADDON_UNUSABLE",
    severity="warning",
    title="A native addon does not fit this Node",
    meaning="The extension loads a `.node` file that was compiled for another major version of "
    "Node, or that was never compiled because install scripts were off.",
    impact="The handler that needs it throws. When the addon is loaded at start Pi exits, and "
    "EXTENSION_LOAD_FAILED gives this cause.",
    detection="From Node's error, on the stage. `--static` does not find it.",
    steps=("Run `npm rebuild` in that folder, with the Node that Pi runs on first on PATH.",),
    confirm="solpi-doctor doctor",
)
PACKAGE_PATH_WRONG = Reason(
    code="PACKAGE_PATH_WRONG",
    severity="error",
    title="A package is listed by a folder above or below its root",
    meaning="A local entry of `packages`, or of `-e`, names a folder that has no `pi.extensions`, "
    "while a folder directly in it, or up to two above it, has.",
    impact="Pi takes the folder for an extension and exits 1, or loads the wrong files. It is a "
    "warning when Pi starts and the package is not SoL-Pi.",
    detection="The folder's entry points are held against those of the package.json nearby.",
    steps=("List the folder that holds the package's package.json.",),
    confirm="solpi-doctor doctor",
)
EXTENSION_NOT_DISCOVERED = Reason(
    code="EXTENSION_NOT_DISCOVERED",
    severity="info",
    title="A file looks like an extension, and lies where Pi does not look",
    meaning="In an `extensions` folder Pi loads `*.ts` and `*.js`, and from each direct subfolder "
    "its index file or what its `pi.extensions` lists. This file is none of those.",
    impact="It never loads, and Pi says nothing.",
    detection="The `extensions` folders, and their usual misspellings, are searched four levels "
    "deep for a default export that uses Pi's API, in a file that no extension imports.",
    steps=("Move it to where Pi looks, or list it with `pi install FILE`.",),
    confirm="solpi-doctor graph",
)
SOURCE_SYNTAX_ERROR = Reason(
    code="SOURCE_SYNTAX_ERROR",
    severity="error",
    title="A source file does not parse",
    meaning="A file that the extension loads is not valid TypeScript or JavaScript.",
    impact=f"{_STOPS_PI} Only a warning when the file is not imported at load.",
    detection="The file is parsed with tree-sitter, which is not Pi's parser and lags behind "
    "TypeScript's newest syntax. A fault inside a type is therefore only inferred.",
    steps=(
        "Correct the place shown, or restore the file from version control.",
        "If the syntax is valid, run `preflight` without `--static`: Pi's own verdict decides.",
    ),
    confirm="solpi-doctor preflight DIR",
)
IMPORT_CYCLE = Reason(
    code="IMPORT_CYCLE",
    severity="info",
    title="Source files import each other",
    meaning="A chain of value imports leads back to a file that is still loading.",
    impact="Pi loads such files. It is a warning when a value from the unfinished file is used "
    "outside any function, since that value may still be `undefined`.",
    detection="Relative imports are followed in the order in which they load.",
    steps=("Move what both files need into a third.",),
    confirm="solpi-doctor preflight DIR",
)
