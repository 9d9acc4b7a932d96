"""Opening a bundle. It is a stranger's file: nothing that it names is opened or run."""

import gzip
import io
import re
import zlib
from typing import Any

from pydantic import ValidationError

from solpi_doctor.bundle.facts import StoredBundle
from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.files import absolute, read_limited, read_small
from solpi_doctor.system.json.file import parse_json_file
from solpi_doctor.system.limits import BUNDLE_BYTES, TooLargeError

FORMAT = "solpi-doctor-bundle"
FORMAT_VERSION = 2

_ASK_AGAIN = "Ask for a new one, made with `solpi-doctor bundle --out FILE`."
_GZIP = b"\x1f\x8b"
# How the other files start that people pack a bundle in.
_PACKED = {
    "a zip archive": rb"PK[\x03\x05\x07]",
    "a tar archive": rb"(?s).{257}ustar(?:\0|  \0)",
    "a 7z archive": rb"7z\xbc\xaf",
    "a RAR archive": rb"Rar!\x1a",
    "compressed with xz": rb"\xfd7zXZ",
    "compressed with bzip2": rb"BZh[1-9]1AY",
    "compressed with zstd": rb"\x28\xb5\x2f\xfd",
    "gzipped twice": _GZIP,
}


class NoBundleError(UsageError):
    """The file shows no sign of ever having been a bundle."""


def read_bundle(path: str, with_solpi: bool | None = None) -> StoredBundle:
    """`with_solpi` overrules the bundle's own answer. Raises UsageError if it cannot serve.

    A fact that an earlier format lacks has a default, which stands for unknown.
    """
    try:
        bundle = StoredBundle.model_validate(_document(path, _content(path)))
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"]))
        raise UsageError(f"{path} is damaged at {field[:100]}. {_ASK_AGAIN}") from None
    install = bundle.install
    if install.has_solpi_traces is None:
        install = install.but(has_solpi_traces=bundle.session.shows_solpi)
    if with_solpi is not None:
        install = install.but(with_solpi=with_solpi)
    return bundle.but(install=install)


def _content(path: str) -> bytes:
    try:
        data = read_small(absolute(path), BUNDLE_BYTES)
        if data.startswith(_GZIP):
            return read_limited(gzip.GzipFile(fileobj=io.BytesIO(data)), BUNDLE_BYTES)  # type: ignore[arg-type]
        return data
    except FileNotFoundError:
        raise UsageError(f"There is no bundle at {path}.") from None
    except IsADirectoryError:
        raise NoBundleError(f"{path} is a folder, not a bundle.") from None
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise UsageError(f"{path} is gzipped, and cut short or damaged. {_ASK_AGAIN}") from None
    except OSError as error:
        cause = (error.strerror or "input or output error").lower()
        raise UsageError(f"{path} cannot be read: {cause}.") from None
    except TooLargeError as error:
        raise UsageError(f"What {path} holds is {error}. {_ASK_AGAIN}") from None


def _document(path: str, data: bytes) -> dict[str, Any]:
    for packing, start in _PACKED.items():
        if re.match(start, data):
            raise UsageError(f"{path} is {packing}. Unpack it, and name the bundle inside.")
    file = parse_json_file(data, allow_bom=True)
    if file.problem and file.problem.kind == "too_large":
        raise UsageError(f"{path} cannot be read as a bundle: {file.problem.cause}.")
    # An empty file is a transfer that failed. UTF-16 has a zero beside each of these letters.
    is_ours = not data or f'"{FORMAT}"' in file.text[:200].replace("\0", "")
    if file.problem and is_ours:
        raise UsageError(f"{path} is cut short or damaged: {file.problem.cause}. {_ASK_AGAIN}")
    document = file.value if isinstance(file.value, dict) else {}
    version = document.get("format_version")
    if document.get("format") != FORMAT or type(version) is not int or version < 1:
        raise NoBundleError(f"{path} is not a solpi-doctor bundle.")
    if version > FORMAT_VERSION:
        raise UsageError(
            f"{path} has bundle format {version}, and this doctor reads up to {FORMAT_VERSION}. "
            "Upgrade solpi-doctor."
        )
    return document
