"""Opening a bundle. It is a stranger's file: nothing that it names is opened or run."""

from pydantic import ValidationError

from solpi_doctor.bundle.facts import BundleFacts
from solpi_doctor.bundle.migration import migrated
from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.files import absolute
from solpi_doctor.system.json_file import read_json_file
from solpi_doctor.system.limits import BUNDLE_BYTES

FORMAT = "solpi-doctor-bundle"
FORMAT_VERSION = 2


_ASK_AGAIN = "Ask for a new one, made with `solpi-doctor bundle --out FILE`."


def read_bundle(path: str) -> BundleFacts:
    file = read_json_file(absolute(path), allow_bom=True, limit=BUNDLE_BYTES)
    if not file.exists:
        raise UsageError(f"There is no bundle at {path}.")
    if file.problem:
        is_ours = f'"{FORMAT}"' in file.text[:200]
        state = "is cut short or damaged" if is_ours else "cannot be read as a bundle"
        raise UsageError(f"{path} {state}: {file.problem.cause}. {_ASK_AGAIN}")
    document = file.value if isinstance(file.value, dict) else {}
    version = document.get("format_version")
    if document.get("format") != FORMAT or type(version) is not int or version < 1:
        raise UsageError(f"{path} is not a solpi-doctor bundle. {_ASK_AGAIN}")
    if version > FORMAT_VERSION:
        raise UsageError(
            f"{path} has bundle format {version}, and this doctor reads up to {FORMAT_VERSION}. "
            "Upgrade solpi-doctor."
        )
    try:
        return BundleFacts.model_validate(migrated(document))
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"]))
        raise UsageError(f"{path} is damaged at {field[:100]}. {_ASK_AGAIN}") from None
