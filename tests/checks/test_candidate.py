import json
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solpi_doctor.checks.extensions.candidate import check_candidate
from solpi_doctor.pi.entry_points import discover, package_entry_points
from solpi_doctor.pi.source.candidate import Candidate, read_candidate
from solpi_doctor.pi.source.extension_api import ExtensionApi
from solpi_doctor.pi.source.installed import read_installed
from tests.support.install import NEWEST_PI, on_pis
from tests.support.json_texts import damaged
from tests.support.paths import CACHE, NODE

PI = '"@earendil-works/pi-tui"'
FACTORY = "\nexport default function () {}"


def pi_folder(version="0.85.1"):
    return CACHE / f"pi-{version}" / "node_modules" / "@earendil-works" / "pi-coding-agent"


def write(root, files):
    for name, content in ({"package.json": "{}"} | files).items():
        if content is not None:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content.encode() if isinstance(content, str) else content)


@pytest.fixture
def check(tmp_path):
    def check(files, version="0.85.1", skim_agrees=True):
        write(tmp_path, files)
        root = str(tmp_path)
        candidate = read_candidate(root, str(pi_folder(version)), package_entry_points(root))
        assert Candidate.model_validate(json.loads(json.dumps(candidate.model_dump()))) == candidate
        installed, _ = read_installed(root, api_of(version), package_entry_points(root))
        if skim_agrees:
            assert harm_in(installed) == harm_in(candidate)
        return check_candidate(candidate, "22.22.3", version)

    return check


@cache
def api_of(version):
    return ExtensionApi(str(pi_folder(version)))


def harm_in(code):
    """What an installed package's quick reading must find, just as the full one does."""
    return {
        (fault.kind, fault.path, fault.line, fault.column, fault.breaks, fault.guarded)
        for fault in code.faults
        if fault.kind not in ("syntax", "type_syntax", "cycle")
        and (fault.breaks or fault.kind not in ("pi_name", "package"))
    }


def verdicts(findings):
    return [(finding.code, finding.severity) for finding in findings]


def in_a_handler(top, body):
    command = f"{{ async handler() {{\n{body}\n}} }}"
    return f"{top}\nexport default (api) => api.registerCommand('x', {command});"


BARRELS = {
    "named.ts": f"export {{ gone as kept, Text }} from {PI};",
    "star.ts": f"export * from {PI}; export * from './own.ts';",
    "own.ts": "export const own = 1;",
    "local.ts": f"import {{ gone }} from {PI}; export {{ gone as kept }};",
}


@pytest.mark.parametrize(
    ("top", "body"),
    [
        (f"import {{ gone }} from {PI};", "gone();"),
        (f"import {{ gone as other, type X }} from {PI};", "return { other };"),
        ('import { gone } from "@mariozechner/pi-tui";', "new gone();"),
        (f"import * as tui from {PI};", "tui.gone();"),
        (f"import * as tui from {PI};", '(tui as any)["gone"]();'),
        (f"import * as tui from {PI};", "const { gone } = tui; gone();"),
        (f"import tui from {PI};", "tui.gone();"),
        ("", f"const {{ gone: it }} = await import({PI}); it();"),
        ("", f"const tui = await import({PI}); tui.gone();"),
        ("", f"(await import({PI})).gone();"),
        ("", f"import({PI}).then((tui) => tui.gone());"),
        ("", f"import({PI}).then(({{ gone }}) => gone());"),
        ("", f"require({PI}).gone();"),
        (f"const tui = await import({PI});", "tui.gone();"),
        (f"import {{\n  Text, // it's {{old}}\n  gone,\n}} from {PI};", "gone(Text);"),
        (f"import{{gone}}from{PI};", "gone();"),
        ("import { kept } from './named.js';", "kept();"),
        ("import { kept } from './local';", "kept();"),
        ("import { gone, own, Text } from './star.ts';", "gone(own, Text);"),
        ("import * as all from './star.ts';", "all.gone(all.own);"),
    ],
)
def test_a_removed_export_used_only_in_a_handler(check, top, body):
    source = in_a_handler(top, body)
    (finding,) = check({"index.ts": source, **BARRELS})
    assert (finding.code, finding.severity, finding.subject) == ("PI_API_MISSING", "error", "gone")
    line = source.split("\n")[finding.location.line - 1]
    assert line[finding.location.column - 1 :].lstrip('"').startswith(("gone", "kept"))


@pytest.mark.parametrize(
    ("top", "body"),
    [
        (f"import type {{ Gone }} from {PI};", "let a: Gone;"),
        (f"import {{ Gone, Also }} from {PI};", "let a: Gone<typeof Also>; return a as Gone;"),
        (f"import * as tui from {PI};", "let a: tui.Gone; class B implements tui.Also {}"),
        (f"import * as tui from {PI};", "[].map((tui) => tui.gone); for (const tui of []) tui.x;"),
        (f"import * as tui from {PI};", "{ const tui = {}; tui.gone(); }"),
        (f"import * as tui from {PI};", "if (typeof tui.gone === 'function') tui.gone();"),
        (f"import * as tui from {PI};", "tui.gone?.(); if ('also' in tui) tui.also();"),
        (f"import * as tui from {PI};", "const it = tui.gone; if (it) it();"),
        (f"// import {{ gone }} from {PI};", f"return `import {{ gone }} from {PI}`;"),
        ('import { Text } from "@mariozechner/pi-tui";', "new Text();"),
        (f"export {{ Component }} from {PI};", ""),
        ("import { T } from 'absent'; import { type U } from './absent';", "let a: T | U;"),
        ("import fs from 'fs/promises'; import 'node:os';", "fs.open();"),
        ("", "try { await import('optional'); } catch {} import('./maybe').catch(() => {});"),
        ("import data from './package.json' with { type: 'json' };", "return data;"),
        ("export type * from './absent';", "let a: import('absent').T[] = [];"),
        ("", "f<typeof import('absent')>('\0'); for (using a of b) {}"),
    ],
)
def test_what_is_no_fault(check, top, body):
    assert check({"index.ts": in_a_handler(top, body)}) == []


TYPES = 'import type { ExtensionContext } from "@earendil-works/pi-coding-agent";'


@pytest.mark.parametrize(
    ("source", "member"),
    [
        ("export default (api) => { api.on('a', f); api.gone(); }", "pi.gone"),
        ("function add(pi) { pi.registerTool({}); pi.gone.x; }", "pi.gone"),
        ("pi.on('a', async (event, ctx) => ctx.gone());", "ctx.gone"),
        ("pi.registerCommand('a', { handler: (args, _ctx) => _ctx.gone() });", "ctx.gone"),
        ("pi.registerTool({ async execute(a, b, c, d, ctx) { ctx.gone(); } });", "ctx.gone"),
        (TYPES + "function f(it?: ExtensionContext) { it!.ui.gone(); }", "ctx.ui.gone"),
        (TYPES + "const f = (c: ExtensionContext | undefined) => c?.gone();", "ctx.gone"),
        (TYPES + "\nlet last: ExtensionContext;\nconst f = () => last.gone();", "ctx.gone"),
        ("function f(ctx2) { ctx2.sessionManager.gone(); }", "ctx.sessionManager.gone"),
        ("const it = this.ctx.modelRegistry.gone; it.get();", "ctx.modelRegistry.gone"),
    ],
)
def test_a_member_that_pi_does_not_declare(check, source, member):
    (finding,) = check({"index.ts": "import './a.ts';" + FACTORY, "a.ts": source})
    assert (finding.code, finding.severity) == ("PI_API_MISSING", "warning")
    assert (finding.subject, finding.basis) == (member, "inferred")


@pytest.mark.parametrize(
    "body",
    [
        "ctx.ui.notify(ctx.modelRegistry.getAll().length, ctx.ui.theme.anything());",
        "ctx.gone?.(); ctx.also?.x; return ctx.third;",
        "if (typeof ctx.ui.gone === 'function') ctx.ui.gone();",
        "if ('gone' in ctx) ctx.gone(); if (ctx.also) ctx.also.x; ctx.third && ctx.third();",
        "const it = ctx.modelRegistry.gone; if (!it) return; it.get();",
        "ctx.mine = []; ctx.mine.push(1);",
        "(ctx as any).gone();",
        "// ctx.gone()\n return `ctx.ui.gone()`;",
        "const draw = (ctx) => ctx.fillRect(); for (const ctx of []) ctx.stroke();",
        "{ const ctx = canvas(); ctx.fillRect(); }",
        "function f(ctx: Mine, pi) { ctx.ui.gone(); pi.toFixed(); }",
        "bot.on('message', (ctx) => ctx.reply());",
    ],
)
def test_a_member_that_is_foreseen_or_not_pis(check, body):
    source = f"export default (pi) => pi.on('a', (event, ctx) => {{\n{body}\n}});"
    assert check({"index.ts": source}) == []


@pytest.mark.parametrize("spelling", [r"\u00e9\ud83d\ude00\'", r"\xe9\u{1F600}\x27"])
def test_an_import_that_is_spelled_with_escapes(check, spelling):
    assert check({"index.ts": f"import './{spelling}.ts';" + FACTORY, "é😀'.ts": ""}) == []


def manifest(**fields):
    return {"package.json": json.dumps(fields), "index.ts": FACTORY}


def cycle(use):
    return {
        "index.ts": "import { a } from './a.ts'; a;" + FACTORY,
        "a.ts": "import { b } from './b.ts'; export class a { x = b }",
        "b.ts": f"import {{ a }} from './a.ts'; export const b = {use};",
    }


FAULTS = [
    ({"package.json": None, "index.ts": FACTORY}, "MANIFEST_MISSING", "info"),
    ({"package.json": '{"pi": {},}'}, "MANIFEST_INVALID", "error"),
    (manifest(pi={"extensions": "index.ts"}), "MANIFEST_INVALID", "error"),
    ({}, "ENTRY_POINT_MISSING", "error"),
    (manifest(pi={"extensions": ["index.ts", "dist/a.js"]}), "ENTRY_POINT_MISSING", "error"),
    ({"index.ts": "export const a = 1;"}, "ENTRY_POINT_INVALID", "error"),
    (manifest(engines={"node": ">= 24"}), "VERSION_RANGE_UNMET", "warning"),
    (manifest(peerDependencies={PI.strip('"'): "^0.84.0"}), "VERSION_RANGE_UNMET", "warning"),
    ({"index.ts": "import 'chalk';" + FACTORY}, "DEPENDENCY_MISSING", "error"),
    ({"index.js": "import { unused } from 'chalk';" + FACTORY}, "DEPENDENCY_MISSING", "error"),
    (manifest(dependencies={"chalk": "5"}), "DEPENDENCY_MISSING", "warning"),
    ({"index.ts": "import './absent';" + FACTORY}, "IMPORT_UNRESOLVED", "error"),
    ({"index.ts": "import '@/aliased';" + FACTORY}, "IMPORT_UNRESOLVED", "error"),
    ({"index.ts": "export default () => import('./absent');"}, "IMPORT_UNRESOLVED", "warning"),
    ({"index.ts": "import 'typebox/format';" + FACTORY}, "PI_API_MISSING", "error"),
    ({"index.ts": f"import {{ unused }} from {PI};" + FACTORY}, "PI_API_MISSING", "warning"),
    ({"index.ts": " " * (5 << 20) + FACTORY}, "PI_API_UNVERIFIED", "warning"),
    ({"index.ts": "const = ;" + FACTORY}, "SOURCE_SYNTAX_ERROR", "error"),
    ({"index.js": "const a: number = 1;" + FACTORY}, "SOURCE_SYNTAX_ERROR", "error"),
    (
        {"index.ts": "import { a } from './a'; a();" + FACTORY, "a.ts": ""},
        "EXPORT_MISSING",
        "warning",
    ),
    ({"index.ts": "try { ctx.ui.gone() } catch {}" + FACTORY}, "PI_API_MISSING", "info"),
    (cycle("() => a"), "IMPORT_CYCLE", "info"),
    (cycle("class extends a {}"), "IMPORT_CYCLE", "warning"),
]


@pytest.mark.parametrize(("files", "code", "severity"), FAULTS)
def test_each_fault_gets_its_one_finding(check, files, code, severity):
    assert verdicts(check(files)) == [(code, severity)]


@pytest.mark.parametrize(
    ("code", "files"),
    {code: files for files, code, _ in FAULTS}.items(),
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_code_through_the_command_line(doctor, code, files):
    write(doctor.root / "checkout", files)
    doctor.env["PATH"] = f"{NODE.parent}:{CACHE / 'pi-0.85.1/node_modules/.bin'}"
    assert code in doctor.json("preflight", doctor.root / "checkout", "--static").codes()


def test_only_the_oldest_pi_fails_on_a_bom(check):
    files = {"package.json": "\ufeff{}", "index.ts": "\ufeff" + FACTORY}
    assert verdicts(check(files, "0.84.2")) == [("MANIFEST_INVALID", "error")]
    assert check(files) == []


def test_an_installed_dependency_and_commonjs(check):
    files = {"index.js": "module.exports = () => require('dep/x');", "node_modules/dep/x.js": ""}
    assert check(files | {"package.json": '{"dependencies": {"dep": "1"}}'}) == []


def test_without_pis_files_nothing_passes_as_checked(tmp_path):
    write(tmp_path, {"index.ts": f"import {{ gone }} from {PI}; gone();" + FACTORY})
    candidate = read_candidate(str(tmp_path), None, [str(tmp_path / "index.ts")])
    assert verdicts(check_candidate(candidate, None, None)) == [("PI_API_UNVERIFIED", "warning")]


@pytest.mark.parametrize("version", on_pis(NEWEST_PI))
def test_pis_own_examples_raise_no_false_alarm(version):
    examples = str(pi_folder(version) / "examples" / "extensions")
    candidate = read_candidate(examples, str(pi_folder(version)), discover(examples))
    assert candidate.pi_api_known
    assert len(candidate.entry_points) > 70
    # Two examples need a package that only their own `npm install` brings.
    assert {fault.specifier for fault in candidate.faults} <= {
        "@anthropic-ai/sandbox-runtime",
        "@earendil-works/gondolin",
    }


SOURCE = in_a_handler(
    f"import a, * as b from {PI}; import {{ c as d }} from './index'; export {{ d }};",
    f"const {{ e = 1, f: [g], ...h }} = await import({PI}); import('x').then(i => i.j?.[0]);"
    "const k = ctx.ui.gone; k.l(); api.on('m', (_, ctx: ExtensionContext) => ctx.gone(b.gone));",
)


@pytest.mark.faults
@given(damaged(st.just(SOURCE)))
def test_damaged_source_is_never_a_crash(check, data):
    assert all(finding.location for finding in check({"index.ts": data}, skim_agrees=False))


def test_deep_nesting_is_read_to_the_end(check):
    nested = "[" * 5000 + "() => {" * 1500 + "gone()" + "}" * 1500 + "]" * 5000
    source = f"import {{ gone }} from {PI}; {nested};" + FACTORY
    assert verdicts(check({"index.ts": source})) == [("PI_API_MISSING", "error")]
