"""Parsing one module: its tree, its first syntax error and what it exports."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser, Query, QueryCursor

from solpi_doctor.pi.source.resolution import TYPESCRIPT
from solpi_doctor.pi.source.text import may_be_commonjs, read_source

# Nothing below these nodes is left when the file runs.
TYPE_NODES = frozenset({
    "type_annotation", "type_arguments", "type_parameters", "type_alias_declaration",
    "interface_declaration", "ambient_declaration", "type_query", "nested_type_identifier",
    "function_type", "constructor_type", "object_type", "implements_clause", "function_signature",
    "method_signature", "abstract_method_signature", "index_signature",
    "type_predicate_annotation", "asserts_annotation",
})  # fmt: skip
_NAME_FIELDS = ("pattern", "left", "name")
_DECLARED_TYPES = ("type_alias_declaration", "interface_declaration")
# Valid syntax that the grammar lacks. Each match is blanked, which keeps every position.
_GRAMMAR_GAPS = re.compile(
    rb"""(?m)^[ \t]*export type \*(?: as \w+)? from ["'][^"'\n]*["'];?"""
    rb"""|(?<=["']) (?:assert|with) \{ ?type: ?["']\w+["'] ?\}"""
    rb"|(?<=[<,]) ?(?:in out|in|out) (?=[A-Z]\w*(?:[,>]| extends | = ))"
    rb"|(?<=import )defer(?= \*)|(?<=for \()using(?= \w+ of )|\0"
)
_IMPORT_CALL = rb"""import\(["'][^"'\n]*["']\)"""
_IMPORT_TYPE = re.compile(rb"(?<=typeof )%b|\b%b(?=\.[\w$]++(?!\())" % (_IMPORT_CALL, _IMPORT_CALL))
_ESCAPE = re.compile(
    r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|u\{([0-9a-fA-F]+)\}|(.))", re.DOTALL
)
_CONTROLS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "\n": ""}


@dataclass
class Exports:
    """`passed_on` maps an exported name to the module and the name that it comes from."""

    own: set[str] = field(default_factory=set)
    types: set[str] = field(default_factory=set)
    passed_on: dict[str, tuple[str, str]] = field(default_factory=dict)
    stars: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class SourceFile:
    path: str
    data: bytes
    root: Node

    @property
    def is_typescript(self) -> bool:
        return self.path.endswith(TYPESCRIPT)

    @property
    def may_be_commonjs(self) -> bool:
        return may_be_commonjs(self.data)

    def position(self, offset: int) -> tuple[int, int]:
        line_start = self.data.rfind(b"\n", 0, offset) + 1
        before = self.data[line_start:offset].decode(errors="replace")
        return self.data.count(b"\n", 0, offset) + 1, len(before) + 1


@cache
def _language(with_jsx: bool) -> Language:
    grammar = tree_sitter_typescript
    return Language(grammar.language_tsx() if with_jsx else grammar.language_typescript())


def read_script(path: str) -> SourceFile:
    """Raises OSError or TooLargeError."""
    return parse(path, read_source(path).decode(errors="replace").encode())


def parse(path: str, data: bytes) -> SourceFile:
    parser = Parser(_language(path.endswith("x")))
    root = parser.parse(data).root_node
    if root.has_error:
        eased = _GRAMMAR_GAPS.sub(lambda match: b" " * len(match[0]), data)
        eased = _IMPORT_TYPE.sub(lambda match: b"_" * len(match[0]), eased)
        root = parser.parse(eased).root_node
    return SourceFile(path, data, root)


def first_error(script: SourceFile) -> tuple[int, bool] | None:
    """The offset of a syntax error, and whether it lies in a type. One in running code wins."""
    pending = [(script.root, False)] if script.root.has_error else []
    in_a_type = None
    while pending:
        node, is_type = pending.pop()
        if node.is_error or node.is_missing:
            if not is_type:
                return _error_offset(node), False
            in_a_type = in_a_type or (node.start_byte, True)
        else:
            is_type = is_type or node.type in TYPE_NODES
            pending += ((child, is_type) for child in reversed(node.children) if child.has_error)
    return in_a_type


def first_type(script: SourceFile) -> int | None:
    """The offset of the first thing that only TypeScript allows."""
    found = QueryCursor(_types_query(script.path.endswith("x"))).captures(script.root)
    return min((node.start_byte for node in found.get("type", ())), default=None)


@cache
def _types_query(with_jsx: bool) -> Query:
    kinds = "[(type_annotation) (type_alias_declaration) (interface_declaration)] @type"
    return Query(_language(with_jsx), kinds)


def identifiers_of(script: SourceFile) -> Iterator[bytes]:
    """Of variables, properties and types."""
    cursor = script.root.walk()
    while True:
        if cursor.goto_first_child():
            continue
        if (leaf := cursor.node) and "identifier" in leaf.type:
            yield leaf.text or b""
        while not cursor.goto_next_sibling():
            if not cursor.goto_parent():
                return


def _error_offset(node: Node) -> int:
    """An error node may swallow sound statements before the fault. Point behind those."""
    sound = ("_statement", "_declaration", "comment")
    rest = (child for child in node.children if child.has_error or not child.type.endswith(sound))
    return next(rest, node).start_byte


def text_of(node: Node | None) -> str:
    """A name, or what a string stands for."""
    text = (node.text or b"").decode(errors="replace") if node else ""
    return _unescaped(text[1:-1]) if node and node.type in ("string", "template_string") else text


def _unescaped(text: str) -> str:
    def meaning(escape: re.Match[str]) -> str:
        if digits := escape[1] or escape[2] or escape[3]:
            return chr(min(int(digits, 16), sys.maxunicode))
        return _CONTROLS.get(escape[4], escape[4])

    if "\\" not in text:
        return text
    # Two escapes may be the halves of one character.
    return _ESCAPE.sub(meaning, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def has_keyword(node: Node, keyword: str) -> bool:
    return any(child.type == keyword for child in node.children)


def specifiers(clause: Node) -> Iterator[tuple[Node, str, str]]:
    """Each `name as alias` between the braces of an import or export."""
    for specifier in clause.named_children:
        if name := specifier.child_by_field_name("name"):
            yield specifier, text_of(name), text_of(specifier.child_by_field_name("alias") or name)


def bound_names(pattern: Node | None) -> Iterator[str]:
    """The variables that a declaration, a parameter list or a destructuring pattern introduces."""
    pending = [pattern]
    while pending:
        if (node := pending.pop()) is None:
            continue
        if node.type in ("identifier", "type_identifier", "shorthand_property_identifier_pattern"):
            yield text_of(node)
        elif node.type == "pair_pattern":
            pending.append(node.child_by_field_name("value"))
        elif named := next(filter(None, map(node.child_by_field_name, _NAME_FIELDS)), None):
            pending.append(named)
        elif node.type.endswith(("_pattern", "_parameters", "_declaration")):
            pending += node.named_children


def exports_of(script: SourceFile) -> Exports:
    exports = Exports()
    for statement in script.root.named_children:
        if statement.type == "export_statement":
            _add_exports(statement, exports)
    return exports


def _add_exports(statement: Node, exports: Exports) -> None:
    source = text_of(statement.child_by_field_name("source"))
    if has_keyword(statement, "default"):
        exports.own.add("default")
    elif declaration := statement.child_by_field_name("declaration"):
        names = exports.types if declaration.type in _DECLARED_TYPES else exports.own
        names.update(bound_names(declaration))
    elif has_keyword(statement, "*"):
        exports.stars.append(source)
    for clause in statement.named_children:
        if clause.type == "namespace_export":
            exports.own.add(text_of(clause.children[-1]))
        for specifier, name, alias in specifiers(clause) if clause.type == "export_clause" else ():
            if has_keyword(statement, "type") or has_keyword(specifier, "type"):
                exports.types.add(alias)
            elif source:
                exports.passed_on[alias] = (source, name)
            else:
                exports.own.add(alias)
