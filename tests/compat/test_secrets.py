"""Secrets planted wherever a user keeps them reach no report and no bundle."""

import json

import pytest

from tests.support.cli import Doctor
from tests.support.install import at_start, write
from tests.support.session_logs import WROTE, Log

MARK = "PLANTED"


@pytest.mark.full
def test_no_secret_travels_and_the_diagnosis_survives(one_install, tmp_path):
    install = one_install
    install.env |= {
        "OPENAI_API_KEY": f"{MARK}-variable",
        "ORDINARY": f"{MARK}-plain",
        "HTTPS_PROXY": f"http://me:{MARK}-proxy@proxy.invalid",
    }
    auth = write(install.agent / "auth.json", {"xai": {"type": "api_key", "key": f"{MARK}-auth"}})
    provider = {"apiKey": f"{MARK}-models", "headers": {"X-Team": f"{MARK}-header"}}
    models = write(install.agent / "models.json", {"providers": {"groq": provider}})
    server = {"command": "server", "env": {"ANY": f"{MARK}-mcp"}}
    mcp = write(install.agent / "mcp.json", {"mcpServers": {"mine": server}})
    install.settings(
        httpProxy=f"http://me:{MARK}-setting@proxy.invalid",
        shellCommandPrefix=f"export X={MARK}-prefix",
        packages=[
            str(install.solpi),
            f"https://me:{MARK}-url@example.invalid/team/tool.git?t={MARK}-query",
        ],
    )
    write(install.project / ".pi/sol-pi.json", {"version": 1, "login": f"{MARK}-variable"})
    rejected = install.run("check-config", "--json").stdout
    (install.project / ".pi/sol-pi.json").unlink()
    origin = f'[remote "origin"]\nurl = https://{MARK}-origin@github.com/NVlabs/SoL-Pi.git\n'
    write(install.solpi / ".git/config", origin)
    files = json.dumps([str(auth), str(models), str(mcp)])
    real = f"{files}.flatMap((file) => fs.readFileSync(file, 'utf8').match(/{MARK}-\\w+/g))"
    text = f"`upstream refused sk-{MARK}-shape, token={MARK}-label ${{{real}.join(' ')}}`"
    throw = at_start(f"const fs = await import('node:fs'); throw new Error({text});")
    install.loose("leaky.ts", throw)
    log = Log.of_project(install)
    log.prompt(f"{MARK}-prompt")
    log.fused("lost", WROTE, command=f"{MARK}-command")
    log.bash("large", "cat", f"{MARK}-output\n" * 1000)

    bundle = tmp_path / "bundle.json"
    flags = ["--", "--api-key", f"{MARK}-flag"]
    outputs = [rejected, install.run("bundle", "--out", bundle, *flags).stdout, bundle.read_text()]
    outputs += [
        install.run(name, "--json", *flags).stdout for name in ("doctor", "status", "graph")
    ]
    support = Doctor(tmp_path / "support")
    for command in ("doctor", "status", "explain", "evidence", "graph"):
        outputs.append(support.run(command, "--from", bundle, "--format", "markdown").stdout)
    assert [text for text in outputs if MARK in text] == []
    assert str(install.home) not in bundle.read_text()

    status = support.json("status", "--from", bundle)
    assert "upstream refused" in status.finding("EXTENSION_RUNTIME_ERROR")["message"]
    assert "example.invalid/team/tool" in status.finding("PACKAGE_MISSING")["subject"]
    assert status.codes() >= {"THEN_RUN_SHELL_MISMATCH", "THEN_RUN_ARGUMENT_LOST"}
    (solpi,) = support.json("doctor", "--from", bundle).report["solpi"]
    assert solpi["repository"] == "github.com/NVlabs/SoL-Pi"
    assert solpi["path"].startswith("~/src/")
