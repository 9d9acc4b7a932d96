"""Reading an author's file of calls."""

import os

from pydantic import ValidationError

from solpi_doctor.install.calls import CALLS_FILE, CallsFile
from solpi_doctor.install.shipment import Shipment
from solpi_doctor.system.json.file import read_json_file

_SHAPE = (
    'Each call has "tool" and "arguments", or a "command", and may have "contains" and "fails".'
)


def with_calls(shipment: Shipment, folder: str) -> Shipment:
    file = read_json_file(os.path.join(folder, CALLS_FILE), allow_bom=True)
    if not file.exists or file.problem:
        return shipment.but(calls_problem=file.problem)
    try:
        calls = CallsFile.model_validate(file.value).calls
    except ValidationError as error:
        place = error.errors()[0]["loc"][:2]
        cause, remedy = 'it must hold only "calls", a list of 1 to 50', 'Write {"calls": [...]}.'
        if place[1:]:
            cause, remedy = f"call {int(place[1]) + 1} does not fit the schema", _SHAPE
        return shipment.but(calls_problem=file.problem_at(place, cause, remedy))
    places = (file.position("calls", index) for index in range(len(calls)))
    return shipment.but(calls=calls, call_lines=tuple(place and place[0] for place in places))
