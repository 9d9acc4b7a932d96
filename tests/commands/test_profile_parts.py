"""How `profile` names and draws the parts of a request."""

import pytest

from solpi_doctor.commands.profile import profile_report
from solpi_doctor.install.costs import Costs, RequestPart, Span
from solpi_doctor.install.probe import McpServer
from tests.support.bundles import bundled
from tests.support.cli import Doctor
from tests.support.recorded import SOUND, recorded

START = Span(event="start", phase="start", ms=500)


@pytest.fixture
def crowded():
    files = (f"/{'a-long-folder/' * 9}{number}/AGENTS.md" for number in range(30))
    parts = (
        *(RequestPart(kind="context-file", source=file, chars=1_000) for file in files),
        RequestPart(kind="system-prompt", source=f"/{'long/' * 20}SYSTEM.md", chars=12_000_000),
        RequestPart(kind="mcp-server", source="near", count=1_200, chars=900_000),
        RequestPart(kind="hooks", source="/x/lean.ts", chars=-2_000),
    )
    total = sum(part.chars for part in parts)
    facts, far = recorded(SOUND), McpServer(name="far", path="/m", not_started="it is remote")
    return facts.but(
        costs=Costs(extensions=(), start=START, request_chars=total, parts=parts),
        probe=facts.probe.but(mcp_servers=(far,)),
    )


def test_many_large_parts_fit_80_columns_and_an_unmeasured_one_is_not_0(crowded, tmp_path):
    doctor, bundle = Doctor(tmp_path / "support"), bundled(tmp_path / "bundle.json", crowded)
    shown = doctor.run("profile", "--from", bundle).stdout
    assert max(map(len, shown.splitlines())) <= 80
    rows = [" ".join(line.split()) for line in shown.splitlines()]
    assert "the rest 14 smaller parts 11,000 2,750" in rows
    assert "MCP server far - - not measured" in rows
    assert "Total 12,928,000 3,232,000" in rows
    parts = doctor.json("profile", "--from", bundle).report["parts"]
    assert [(part["name"], part["chars"]) for part in parts[-2:]] == [
        ("lean.ts", -2000),
        ("far", None),
    ]


def test_an_old_bundles_partial_figure_is_not_shown_as_the_whole(crowded):
    report = profile_report(crowded.but(costs=crowded.costs.but(parts=None)))
    assert (report.total.startup_ms, report.total.request_chars, report.parts) == (500, None, ())
