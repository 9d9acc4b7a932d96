"""The ways in which an install can be made different. Each knows its words and its edit."""

import json
import os
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from solpi_doctor.pi.flags import without_flag
from solpi_doctor.pi.package_spec import parse_source
from solpi_doctor.pi.setting_conversion import converted
from solpi_doctor.pi.setting_shapes import spelled_keys
from solpi_doctor.pi.target import Target
from solpi_doctor.system.files import relative
from solpi_doctor.system.json import edit as json_edit
from solpi_doctor.system.json.repair import repaired
from solpi_doctor.system.json.text import parse_json
from solpi_doctor.system.model import Frozen
from solpi_doctor.system.secrets import shown_source


class FileEdit(Frozen):
    needs_old_text: ClassVar[bool] = True
    keeps_bom: ClassVar[bool] = True
    file: str

    @abstractmethod
    def edited(self, text: str) -> str:
        """The new text. Raises LookupError or ValueError when the file cannot take the edit."""

    @abstractmethod
    def words(self) -> str: ...


class SetKey(FileEdit):
    kind: Literal["set-key"] = "set-key"
    keys: tuple[str, ...]
    value: bool | int | float | str | tuple[str, ...] | None

    def edited(self, text: str) -> str:
        return json_edit.with_value(_document(text), self.keys, self.value)

    def words(self) -> str:
        return f"set {self.member()}"

    def member(self) -> str:
        return f"{json.dumps('.'.join(self.keys), ensure_ascii=False)}: {json.dumps(self.value)}"


class RenameKey(FileEdit):
    kind: Literal["rename-key"] = "rename-key"
    keys: tuple[str, ...]
    name: str

    def edited(self, text: str) -> str:
        return json_edit.with_key_renamed(_document(text), self.keys, self.name)

    def words(self) -> str:
        return f'rename "{".".join(self.keys)}" to "{self.name}"'


class RemoveKey(FileEdit):
    kind: Literal["remove-key"] = "remove-key"
    keys: tuple[str | int, ...]

    def edited(self, text: str) -> str:
        return json_edit.without_member(_document(text), self.keys)

    def words(self) -> str:
        return f'delete "{".".join(map(str, self.keys))}"'


class WrapInList(FileEdit):
    kind: Literal["wrap-in-list"] = "wrap-in-list"
    keys: tuple[str | int, ...]

    def edited(self, text: str) -> str:
        return json_edit.with_value_in_list(_document(text), self.keys)

    def words(self) -> str:
        return f'put the value of "{".".join(map(str, self.keys))}" in a list'


class ConvertSetting(FileEdit):
    """The value may be secret, so it is read only from the text that is edited."""

    kind: Literal["convert-setting"] = "convert-setting"
    keys: tuple[str | int, ...]
    # What Pi wants there.
    to: str

    def edited(self, text: str) -> str:
        value = converted(self.keys, _value_at(text, self.keys))
        if value is None:
            raise ValueError("what was meant is not plain")
        return json_edit.with_value(text, self.keys, value)

    def words(self) -> str:
        return f'rewrite "{spelled_keys(self.keys)}" as {self.to}'


class Unnest(FileEdit):
    """The members of the object at `key` become keys of the file, under the `names` for them."""

    kind: Literal["unnest"] = "unnest"
    key: str
    names: tuple[tuple[str, str], ...]
    required: str

    def edited(self, text: str) -> str:
        members, names = _value_at(text, [self.key]), dict(self.names)
        if not isinstance(members, dict) or self.required not in members:
            raise LookupError(f"it has no {self.required}")
        text = json_edit.without_member(text, [self.key])
        for name, value in members.items():
            if _value_at(text, []).get(names[name], value) != value:
                raise ValueError("the file says otherwise")
            text = json_edit.with_value(text, [names[name]], value)
        return text

    def words(self) -> str:
        return f'move the values in "{self.key}" to the keys that SoL-Pi reads'


class RemoveOverridden(FileEdit):
    kind: Literal["remove-overridden"] = "remove-overridden"
    keys: tuple[str, ...]

    def edited(self, text: str) -> str:
        return json_edit.without_overridden(_document(text), self.keys)

    def words(self) -> str:
        return f'delete each "{".".join(self.keys)}" but the last'


class MendSyntax(FileEdit):
    """Drops a BOM, comments and trailing commas, and supplies missing quotes and commas."""

    keeps_bom: ClassVar[bool] = False
    kind: Literal["mend-syntax"] = "mend-syntax"

    def edited(self, text: str) -> str:
        return repaired(text)

    def words(self) -> str:
        return f"make {os.path.basename(self.file)} strict JSON, without comments"


class WriteFile(FileEdit):
    needs_old_text: ClassVar[bool] = False
    keeps_bom: ClassVar[bool] = False
    kind: Literal["write-file"] = "write-file"
    text: str

    def edited(self, text: str) -> str:
        return self.text

    def words(self) -> str:
        return f"write {self.text.strip()}"


class DisableExtension(FileEdit):
    """`entry` counts from the package's root, or with no package from the settings' folder.

    It is "." for a package whose folder is the entry point, which only an empty filter stops.
    """

    kind: Literal["disable-extension"] = "disable-extension"
    entry: str
    package: str | None = None

    def edited(self, text: str) -> str:
        text = _document(text)
        if self.package is None:
            return json_edit.with_item(text, ["extensions"], f"-{self.entry}")
        index, listed = _package_entry(text, self.package)
        if isinstance(listed, str):
            filtered = {"source": listed, "extensions": self.patterns()}
            return json_edit.with_value(text, ["packages", index], filtered)
        if not self.patterns():
            return json_edit.with_value(text, ["packages", index, "extensions"], [])
        return json_edit.with_item(text, ["packages", index, "extensions"], f"-{self.entry}")

    def patterns(self) -> list[str]:
        return [] if self.entry == "." else [f"-{self.entry}"]

    def words(self) -> str:
        if self.package is None:
            return f"turn off {self.entry}"
        return f"turn off {self.entry if self.patterns() else 'the extension'} of {self.package}"


class ExcludeResource(FileEdit):
    kind: Literal["exclude-resource"] = "exclude-resource"
    # The setting that lists skills, prompts or themes.
    key: str
    path: str

    def edited(self, text: str) -> str:
        return json_edit.with_item(_document(text), [self.key], f"-{self.path}")

    def entry(self) -> str:
        return json.dumps(f"-{self.path}", ensure_ascii=False)

    def words(self) -> str:
        return f"leave out {self.path}"


class Unfilter(FileEdit):
    kind: Literal["unfilter"] = "unfilter"
    package: str

    def edited(self, text: str) -> str:
        index, listed = _package_entry(text, self.package)
        if isinstance(listed, dict) and listed.keys() <= {"source", "extensions"}:
            return json_edit.with_value(text, ["packages", index], listed["source"])
        return json_edit.without_member(text, ["packages", index, "extensions"])

    def words(self) -> str:
        return f'delete the "extensions" filter of {self.package}'


class SetSource(FileEdit):
    """The entry keeps its place and its filters."""

    kind: Literal["set-source"] = "set-source"
    package: str
    source: str

    def edited(self, text: str) -> str:
        index, listed = _package_entry(text, self.package)
        inside = ["source"] if isinstance(listed, dict) else []
        return json_edit.with_value(text, ["packages", index, *inside], self.source)

    def words(self) -> str:
        return f"list {self.source} in place of {self.package}"


class MovePackage(FileEdit):
    kind: Literal["move-package"] = "move-package"
    package: str
    before: str

    def edited(self, text: str) -> str:
        index, _ = _package_entry(text, self.package)
        other, _ = _package_entry(text, self.before)
        return json_edit.with_item_moved(text, ["packages"], index, min(index, other))

    def words(self) -> str:
        return f"move {self.package} ahead of {self.before}"


class RemovePackage(FileEdit):
    kind: Literal["remove-package"] = "remove-package"
    package: str

    def edited(self, text: str) -> str:
        """As `pi remove` does, every entry for the package goes, however it is spelled."""
        _, listed = _package_entry(text, self.package)
        base = os.path.dirname(self.file)
        removed = parse_source(_source(listed), base).identity
        for index, entry in reversed(list(enumerate(_packages(text)))):
            if parse_source(_source(entry), base).identity == removed:
                text = json_edit.without_member(text, ["packages", index])
        return text

    def words(self) -> str:
        return f'delete {self.package} from "packages"'


class InstallCheckout(FileEdit):
    """What `pi install FOLDER` does: a package that is new to the file goes last."""

    kind: Literal["install-checkout"] = "install-checkout"
    folder: str
    # The source of a listed package, whose place and filters it takes.
    instead_of: str | None = None

    def edited(self, text: str) -> str:
        text, base = _document(text), os.path.dirname(self.file)
        entries = list(_packages(text))
        if self.folder in (parse_source(_source(entry), base).identity for entry in entries):
            return text
        if self.instead_of:
            index, old = _package_entry(text, self.instead_of)
            source = relative(self.folder, base)
            entries[index] = old | {"source": source} if isinstance(old, dict) else source
            return json_edit.with_value(text, ["packages"], entries)
        return json_edit.with_item(text, ["packages"], relative(self.folder, base))

    def words(self) -> str:
        return f"install {self.folder}"


class CopyFile(Frozen):
    """`source` is tried in the place of `file`, and findings point to `source`."""

    kind: Literal["copy-file"] = "copy-file"
    file: str
    source: str

    def words(self) -> str:
        return f"use {self.source}"


class SetFlags(Frozen):
    """Each of `drop` is a flag, alone or with the one value that it is dropped for."""

    kind: Literal["set-flags"] = "set-flags"
    add: tuple[str, ...] = ()
    drop: tuple[tuple[str, ...], ...] = ()

    def retargeted(self, target: Target) -> Target:
        flags = list(target.pi_flags)
        for dropped in self.drop:
            flags = without_flag(flags, *dropped)
        return replace(target, pi_flags=(*self.add, *flags))

    def words(self) -> str:
        replaced = self.add[:1]
        parts = [f"without {' '.join(dropped)}" for dropped in self.drop if dropped != replaced]
        if self.add:
            parts.append(f"with {' '.join(self.add)}")
        return f"start Pi {' and '.join(parts)}"


class UsePi(Frozen):
    kind: Literal["use-pi"] = "use-pi"
    path: str

    def retargeted(self, target: Target) -> Target:
        return replace(target, pi=self.path)

    def words(self) -> str:
        return f"use the Pi at {self.path}"


Change = Annotated[
    SetKey
    | RenameKey
    | RemoveKey
    | WrapInList
    | ConvertSetting
    | Unnest
    | RemoveOverridden
    | MendSyntax
    | WriteFile
    | CopyFile
    | DisableExtension
    | ExcludeResource
    | Unfilter
    | SetSource
    | MovePackage
    | RemovePackage
    | InstallCheckout
    | SetFlags
    | UsePi,
    Field(discriminator="kind"),
]


def _document(text: str) -> str:
    """Pi takes a file that is absent or empty for an empty object."""
    if not text:
        return "{}\n"
    parse_json(text)
    return text


def _value_at(text: str, keys: Sequence[str | int]) -> Any:
    value = parse_json(text)
    for key in keys:
        if not isinstance(value, list if isinstance(key, int) else dict):
            raise LookupError(f"there is no {key}")
        value = value[key]  # type: ignore[index]
    return value


def _packages(text: str) -> list[object]:
    document = parse_json(text)
    listed = document.get("packages") if isinstance(document, dict) else None
    return listed if isinstance(listed, list) else []


def _source(entry: object) -> str:
    return str(entry.get("source") if isinstance(entry, dict) else entry)


def _package_entry(text: str, package: str) -> tuple[int, object]:
    """Its first entry. Facts name a package by its shown source, so that is what is compared."""
    entries = enumerate(_packages(text))
    found = [(index, entry) for index, entry in entries if shown_source(_source(entry)) == package]
    if len({parse_source(_source(entry), "").identity for _, entry in found}) > 1:
        raise LookupError(f"{package} may be any of several packages")
    if not found:
        raise LookupError(f"{package} is not listed")
    return found[0]
