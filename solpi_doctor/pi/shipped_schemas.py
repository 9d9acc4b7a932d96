"""Holding a file against the JSON Schema that this Pi ships for it."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from solpi_doctor.pi.executables import PiExecutable
from solpi_doctor.pi.setting_conversion import Keys
from solpi_doctor.system.json.file import read_json_file

_MOST_VIOLATIONS = 20


def schema_violations(pi: PiExecutable | None, name: str, document: object) -> Iterator[Keys]:
    """Where `document` breaks `schemas/NAME.schema.json`. Empty if Pi ships no such file."""
    if not pi or not pi.package_dir:
        return
    schema = read_json_file(os.path.join(pi.package_dir, "schemas", f"{name}.schema.json")).value
    if not isinstance(schema, dict):
        return
    from jsonschema import Draft202012Validator
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    # The default registry would download a $ref.
    errors = Draft202012Validator(schema, registry=Registry()).iter_errors(document)
    found: list[Keys] = []
    # A later Pi's schema may refer to another file, or have a pattern that only JavaScript reads.
    with suppress(Unresolvable, re.error):
        for error in islice(errors, _MOST_VIOLATIONS):
            found.append(tuple(error.absolute_path))
    yield from dict.fromkeys(found)
