import subprocess
import sys

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from solpi_doctor.system.secrets import scrub
from tests.support.paths import REPOSITORY

COMMIT = "f0e6c4ca68fb2cda6f256275c201aa7feba56daa"
UNITS = ["eyJ-", "-", "git:a:", "://a:", "://a:@a", " ", "key ", 'key:"', "sk-a_", "bearer -"]
UNITS += ["://a/", "a1"]


@pytest.mark.parametrize(
    "text",
    [
        "Unknown SoL-Pi config key: x",
        "Unknown SoL-Pi config key: actionFusion2",
        "Unexpected token: y",
        "SyntaxError: Unexpected token '}', at line 3",
        f"git:github.com/NVlabs/SoL-Pi@{COMMIT}",
        f"checked out {COMMIT}",
        "git:git@github.com:NVlabs/SoL-Pi.git@v1.beta",
        "git:github:NVlabs/SoL-Pi@v1.beta",
        "git:https://example.invalid/team/tool@release.next",
        "ssh://git@example.invalid:2222/team/tool@v1.x",
        "https://example.invalid:8443/team/tool@release.next",
        "npm:@team/npm-check-updates@1.2.3",
        "http://localhost:11434 is down, so write to help@example.invalid",
        "No API key found for openai",
        "https://gitlab.com/group/subgroup/tool.git",
        "Qwen/Qwen3-Coder-480B-A35B-Instruct-FP8",
        "arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/a1b2c3d4e5f6",
        "evidencePreservingReducerProvider",
        "obs_8143c30f4be952b55cd4b9e9 of 01a2ae39-7073-723d-813e-547a3ca31610",
        "cannot use /nix/store/0c0x2kq3w5n8d1b7m4z9f6h2j3l5p8r1-pi/bin/pi",
        "/home/me/my downloads/tool.tar.gz",
        "ENOENT: no such file or directory, open '/home/me/.pi/agent/auth.json'",
    ],
)
def test_a_diagnosis_is_kept(text):
    assert scrub(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "OPENAI_API_KEY=HIDDEN",
        "run --api-key HIDDEN",
        "https://example.invalid/x?access_token=HIDDEN&page=2",
        "https://HIDDEN@example.invalid/team/tool",
        "http://me:HIDDEN@proxy:3128",
        "git:HIDDEN@example.invalid/team/tool",
        "git:HIDDEN@example.invalid:team/tool@v1",
        "git:example.invalid/team/tool?HIDDEN",
        "https://example.invalid/HIDDEN/tool-1.0.tar.gz",
        "npm:@team/tool@https://example.invalid/get/HIDDEN",
        "refused q7HIDDENx9Lk2mZ0pT4vB8n",
        "ghp_HIDDEN0123456789abcdef",
        "got eyJhbGciOiJIUzI1.HIDDENeyJzdWIi.c2ln",
    ],
)
def test_a_secret_is_removed_once(text):
    assert "HIDDEN" not in scrub(text)
    assert scrub(scrub(text)) == scrub(text)


@pytest.mark.faults
@given(
    st.sampled_from(["https://", "git:https://", "git:", "cannot reach postgres://"]),
    st.sampled_from(["me", "me@example.invalid"]),
    st.text("a1/#?@:%&'\"\\ é[]$*", max_size=12),
    st.sampled_from(["example.invalid", "example.invalid:8443", "localhost", "192.0.2.1"]),
)
def test_a_password_in_a_url_can_hold_any_character(scheme, user, odd, host):
    assume(scheme != "git:" or "@" not in user)
    scrubbed = scrub(f"{scheme}{user}:HID{odd}DEN@{host}/team/tool@v1")
    assert scrubbed == f"{scheme}[redacted]@{host}/team/tool@v1"


@pytest.mark.faults
@pytest.mark.parametrize("unit", UNITS)
def test_repetitive_text_does_not_hang(unit):
    # A regular expression cannot be interrupted in process. Quadratic work here takes minutes.
    code = "from solpi_doctor.system.secrets import scrub; import sys; scrub(sys.stdin.read())"
    text = "key" + unit * (400_000 // len(unit))
    options = {"input": text, "text": True, "cwd": REPOSITORY, "timeout": 30}
    assert subprocess.run([sys.executable, "-c", code], **options).returncode == 0
