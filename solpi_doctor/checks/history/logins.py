"""Why a provider may refuse the key, by where Pi takes it from."""

from solpi_doctor.catalogue.finding import Remedy, write_this
from solpi_doctor.checks.common.naming import spelled
from solpi_doctor.history.facts import KeySource


def is_plainly_wrong(key: KeySource) -> bool:
    """Whether the files still show the fault, whatever else changed in them."""
    return key.kind == "bare-name" or key.has_stray_characters


def cause_and_cure(provider: str, key: KeySource) -> tuple[str, Remedy]:
    where = spelled(key.place) if key.place else ""
    variable = key.variable or "a variable"
    if key.kind == "bare-name":
        cause = (
            f"The key at {where} is the name of the variable {variable}, without `$`, so Pi sends "
            "that name as the key"
        )
        field = "key" if "auth.json" in where else "apiKey"
        lead = "Write" if key.is_set else f"Set {variable} where Pi starts, and write"
        return cause, write_this(f"{lead} this at {where}:", f'"{field}": "${variable}"')
    cause, cure = {
        "oauth": (
            f"Pi uses the login that is stored at {where}",
            f"Run /login in Pi and choose {provider} again.",
        ),
        "literal": (f"The key is written at {where}", f"Put a valid key for {provider} there."),
        "command": (
            f"The key is the output of the command at {where}",
            "Run that command yourself, and see that it prints a valid key and nothing else.",
        ),
        "unknown": (
            f"No key for {provider} is in auth.json, models.json or this environment",
            f"Run /login in Pi and choose {provider}.",
        ),
    }.get(key.kind) or (
        f"The key comes from {variable}"
        + (f", which {where} names" if where else " in the environment")
        + ("" if key.is_set else ", and that is not set here"),
        f"Set {variable} to a valid key for {provider}, and start Pi again.",
    )
    if key.has_stray_characters:
        cause += ". It holds a space, a quote or a character that no key has"
    if key.overrides:
        cause += f". It wins over the key in {key.overrides}"
        removal = f"run /logout for {provider}" if "auth.json" in where else "delete this one"
        cure += f" To use the key in {key.overrides}, {removal}."
    return cause, Remedy(text=cure)
