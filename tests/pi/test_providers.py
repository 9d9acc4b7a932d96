import pytest

from solpi_doctor.pi.providers import RULES, provider_at


def with_tool(name="show", description="Shows.", **properties):
    schema = {"type": "object", "properties": properties}
    return {"tools": [{"name": name, "description": description, "schema": schema}]}


def with_steps(*steps):
    return {"steps": list(steps)}


CALL, RESULT = {"call": "1", "name": "read"}, {"result": "1"}
CASES = [
    (with_tool(items={"type": "string", "pattern": r"^\(?=$"}) | with_steps(CALL, RESULT), ""),
    (with_tool("show diff"), "name-128 name-64 name-gemini"),
    (with_tool("café"), "name-128 name-64 name-gemini"),
    (with_tool("x" * 65), "name-64 name-gemini"),
    (with_tool("git.diff"), "name-128 name-64"),
    (with_tool("3d"), "name-gemini"),
    ({"tools": with_tool()["tools"] * 2}, "name-repeated"),
    (
        {"tools": [{"name": "a", "description": "A.", "schema": {"anyOf": [{"type": "object"}]}}]},
        "root-not-object root-union",
    ),
    (with_tool(**{"ids[]": {"type": "string"}}), "property-key"),
    (with_tool(size={"type": "int"}), "not-json-schema"),
    (with_tool(path={"type": "string", "required": True}), "not-json-schema"),
    (with_tool(paths={"anyOf": [{"type": ["array", "null"]}]}), "array-without-items"),
    (with_tool(key={"type": "string", "pattern": "^(?!-).*$"}), "lookaround"),
    ({"tools": [with_tool(f"t{number}")["tools"][0] for number in range(129)]}, "many-tools"),
    (with_tool(description=""), "no-description"),
    (with_tool(text={"type": "string", "maxLength": 2000}), "long-string"),
    (with_tool(text={"type": "string", "pattern": "[a-z]+"}), "unanchored-pattern"),
    (with_tool(rows={"type": "array", "items": {}, "maxItems": 1000}), "many-items"),
    (with_steps(CALL), "call-without-result"),
    (with_steps(CALL, RESULT, RESULT), "result-without-call"),
    (with_steps(CALL | {"name": "read file"}, RESULT), "call-name"),
    ({"has_messages": False}, "no-messages"),
]


@pytest.mark.parametrize(("request_", "rules"), CASES)
def test_a_request_breaks_these_rules_and_no_others(request_, rules):
    assert {rule.id for rule in RULES if list(rule.breakers(request_))} == set(rules.split())


def test_each_rule_has_a_case():
    assert {rule.id for rule in RULES} == {name for _, rules in CASES for name in rules.split()}


@pytest.mark.parametrize(
    ("host", "provider", "known_as"),
    [
        ("api.anthropic.com", "my-claude", "Anthropic"),
        ("gateway.invalid", "anthropic", None),
        ("api.openai.com.invalid", "openai", None),
        ("bedrock-runtime.eu-west-1.amazonaws.com", "amazon-bedrock", "Bedrock"),
        ("localhost", "llama.cpp", "llama.cpp"),
        (None, "openrouter", None),
    ],
)
def test_a_provider_is_known_by_its_address(host, provider, known_as):
    assert provider_at(host, provider) == known_as
