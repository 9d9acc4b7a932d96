"""What a module imports when it runs, and which imported names it really uses."""

import re
from bisect import bisect_left, insort
from collections import ChainMap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from tree_sitter import Node

from solpi_doctor.pi.source.expressions import is_always_called, is_tested, loaded_by, unwrapped
from solpi_doctor.pi.source.resolution import is_built_in, is_path
from solpi_doctor.pi.source.syntax import (
    TYPE_NODES,
    SourceFile,
    bound_names,
    has_keyword,
    specifiers,
    text_of,
)
from solpi_doctor.pi.source.text import occurrences

_FUNCTIONS = frozenset({
    "function_declaration", "function_expression", "generator_function",
    "generator_function_declaration", "arrow_function", "method_definition",
    "public_field_definition",
})  # fmt: skip
_BLOCKS = frozenset(("program", "statement_block", "switch_case", "for_statement"))
_REFERENCES = ("identifier", "shorthand_property_identifier")
_ACCESSES = {"member_expression": "property", "subscript_expression": "index"}


@dataclass
class Name:
    """`tested`: the code asks whether it exists, so its absence was foreseen."""

    offset: int
    used: bool = False
    used_at_load: bool = False
    used_outside_try: bool = False
    called_at_load: bool = False
    tested: bool = False
    as_type: bool = False


@dataclass
class Import:
    """`runs` is false for what TypeScript erases; `optional` is true inside `try`."""

    specifier: str
    offset: int
    at_load: bool = True
    optional: bool = False
    runs: bool = True
    names: dict[str, Name] = field(default_factory=dict)


@dataclass
class Imports:
    """`exported_as` maps each export that is an imported name to its module and name there."""

    found: list[Import] = field(default_factory=list)
    exported_as: dict[str, tuple[str, str]] = field(default_factory=dict)


@dataclass(frozen=True)
class _Value:
    """One name of an imported module, or with no name the module itself."""

    source: Import
    name: str | None = None

    def member(self, name: str, node: Node) -> "_Value":
        self.source.names.setdefault(name, Name(node.start_byte))
        return _Value(self.source, name)


@dataclass(frozen=True)
class _Context:
    scope: ChainMap[str, _Value | None]
    at_load: bool = True
    optional: bool = False

    def hiding(self, names: Iterable[str]) -> "_Context":
        return replace(self, scope=self.scope.new_child(dict.fromkeys(names)))


def imports_of(script: SourceFile) -> Imports:
    return _Reader(script).read()


def _declared_in(block: Node) -> Iterator[str]:
    for child in block.named_children:
        statement = child.child_by_field_name("declaration") or child
        if statement.type.endswith("_declaration") and statement.type not in TYPE_NODES:
            yield from bound_names(statement)


class _Reader:
    def __init__(self, script: SourceFile) -> None:
        self.script = script
        self.result = Imports()
        self.calls: dict[int, Import] = {}
        self.callbacks: dict[int, _Value] = {}
        # The names that matter, and where they stand. No other part of a function is read.
        self.watched: set[str] = set()
        self.places: list[int] = []

    def read(self) -> Imports:
        root = self.script.root
        top = _Context(ChainMap())
        self._watch("import")
        self._watch("require")
        for statement in root.named_children:
            if statement.type in ("import_statement", "export_statement"):
                self._declare(statement, top)
        pending = [(root, top)]
        while pending:
            node, context = pending.pop()
            if not context.at_load and not self._holds_a_watched_name(node):
                continue
            if node.type in TYPE_NODES or node.type == "type_identifier":
                self._note_type(node, context)
            elif node.type != "import_statement":
                context = self._entered(node, context)
                pending += ((child, context) for child in reversed(self._visit(node, context)))
        return self.result

    def _watch(self, name: str) -> None:
        if name not in self.watched:
            self.watched.add(name)
            self.places += (start for start, _ in occurrences(self.script.data, name.encode()))
            self.places.sort()

    def _holds_a_watched_name(self, node: Node) -> bool:
        following = bisect_left(self.places, node.start_byte)
        return following < len(self.places) and self.places[following] < node.end_byte

    def _name(self, name: str, value: _Value, context: _Context) -> None:
        """Let a variable stand for an imported module or one of its names."""
        context.scope[name] = value
        specifier = value.source.specifier
        if value.name and is_path(specifier) and not self.script.is_typescript:
            # The chunks of a bundle take thousands of names from each other, and use them all.
            assumed = value.source.names[value.name]
            assumed.used = assumed.used_outside_try = True
        elif not is_built_in(specifier):
            self._watch(name)

    def _note_type(self, node: Node, context: _Context) -> None:
        for word in re.findall(r"[\w$]+", text_of(node)):
            if (value := context.scope.get(word)) and value.name:
                value.source.names[value.name].as_type = True

    def _declare(self, statement: Node, top: _Context) -> None:
        clauses = statement.named_children
        required = (clause for clause in clauses if clause.type == "import_require_clause")
        holder = next(required, statement)
        source = holder.child_by_field_name("source")
        if source is None or has_keyword(statement, "type"):
            return
        clauses = [
            part
            for clause in clauses
            for part in (clause.children if clause.type == "import_clause" else [clause])
        ]
        erasable = statement.type == "import_statement" and has_keyword(statement, "import_clause")
        found = Import(text_of(source), source.start_byte)
        found.runs = not (erasable and self.script.is_typescript)
        self.result.found.append(found)
        module = _Value(found)
        for clause in clauses:
            if clause.type in ("named_imports", "export_clause"):
                values = [
                    named for named in specifiers(clause) if not has_keyword(named[0], "type")
                ]
                found.runs &= bool(values) or not self.script.is_typescript
                for specifier, name, alias in values:
                    value = module.member(name, specifier)
                    if clause.type == "named_imports":
                        self._name(alias, value, top)
            elif clause.type in ("identifier", "namespace_import", "import_require_clause"):
                # Pi's loader gives the whole module as the default of one that has none.
                self._name(text_of((clause.named_children or [clause])[0]), module, top)

    def _entered(self, node: Node, context: _Context) -> _Context:
        part = node.child_by_field_name
        if node.type in _FUNCTIONS:
            parameters = part("parameters") or part("parameter")
            context = replace(context.hiding(bound_names(parameters)), at_load=False)
            if (module := self.callbacks.get(node.id)) and parameters:
                first = (parameters.named_children or [parameters])[0]
                self._bind(first.child_by_field_name("pattern") or first, module, context)
        elif node.type in _BLOCKS:
            context = context.hiding(_declared_in(node))
        elif node.type in ("for_in_statement", "catch_clause"):
            context = context.hiding(bound_names(part("left") or part("parameter")))
        elif node.type == "try_statement" and part("handler"):
            context = replace(context, optional=True)
        return context

    def _visit(self, node: Node, context: _Context) -> list[Node]:
        """Note what the node itself means, and return the children that are still to be read."""
        part = node.child_by_field_name
        if node.type == "export_statement":
            return self._export(node, context)
        if node.type == "variable_declarator":
            pattern, value = part("name"), self._value(part("value"), context)
            if pattern and value and self._bind(pattern, value, context):
                return []
        elif node.type == "binary_expression" and text_of(part("operator")) == "in":
            module = self._value(part("right"), context)
            if module and module.name is None and (key := part("left")) and key.type == "string":
                module.member(text_of(key), key)
                module.source.names[text_of(key)].tested = True
        elif value := self._value(node, context):
            self._use(value, context, tested=is_tested(node))
            if value.name and context.at_load and is_always_called(node):
                value.source.names[value.name].called_at_load = True
            return []
        elif node.type == "call_expression":
            self._promise_call(node, context)
        return node.named_children

    def _export(self, statement: Node, context: _Context) -> list[Node]:
        if statement.child_by_field_name("source") or has_keyword(statement, "type"):
            return []
        for clause in statement.named_children:
            if clause.type == "export_clause":
                for specifier, name, alias in specifiers(clause):
                    if (value := context.scope.get(name)) and not has_keyword(specifier, "type"):
                        value.source.runs = True
                        if value.name:
                            self.result.exported_as[alias] = (value.source.specifier, value.name)
                return []
        return statement.named_children

    def _value(self, node: Node | None, context: _Context) -> _Value | None:
        """What the expression stands for, if that is an imported module or one of its names."""
        node = unwrapped(node)
        if node is None or node.type not in _ACCESSES:
            return self._whole(node, context)
        key = node.child_by_field_name(_ACCESSES[node.type])
        holder = node.child_by_field_name("object")
        is_promise = (
            holder and holder.type == "call_expression" and holder.children[0].type == "import"
        )
        if key is None or key.type not in ("property_identifier", "string") or is_promise:
            return None
        module = self._whole(unwrapped(holder), context)
        return module.member(text_of(key), key) if module and module.name is None else None

    def _whole(self, node: Node | None, context: _Context) -> _Value | None:
        if node and node.type in _REFERENCES:
            return context.scope.get(text_of(node))
        if node is None or (source := loaded_by(node)) is None:
            return None
        if node.id not in self.calls:
            found = Import(text_of(source), source.start_byte, context.at_load, context.optional)
            self.calls[node.id] = found
            self.result.found.append(found)
        return _Value(self.calls[node.id])

    def _promise_call(self, call: Node, context: _Context) -> None:
        """`import("x").then(module => ...)` and `import("x").catch(...)`."""
        callee, arguments = call.children[0], call.child_by_field_name("arguments")
        method = text_of(callee.child_by_field_name("property"))
        promise = callee.child_by_field_name("object")
        if method not in ("then", "catch") or not promise or promise.type != "call_expression":
            return
        if (module := self._whole(promise, context)) and arguments and arguments.named_children:
            module.source.at_load = False
            module.source.optional |= method == "catch"
            if method == "then":
                callback = arguments.named_children[0]
                self.callbacks[callback.id] = module
                insort(self.places, callback.start_byte)

    def _bind(self, pattern: Node, value: _Value, context: _Context) -> bool:
        """Let the pattern's variables stand for what they are given. False if it is too complex."""
        value.source.runs = True
        holder = pattern.parent and pattern.parent.parent and pattern.parent.parent.parent
        escapes = holder is not None and holder.type == "export_statement"
        if pattern.type == "identifier":
            self._name(text_of(pattern), value, context)
            return not escapes
        if pattern.type != "object_pattern" or value.name:
            return False
        for entry in pattern.named_children:
            key = entry.child_by_field_name("key") or entry
            target = entry.child_by_field_name("value") or entry
            # A name with a default value is left out: its absence was foreseen.
            if key.type != "computed_property_name" and "identifier" in target.type:
                member = value.member(text_of(key), key)
                self._name(text_of(target), member, context)
                if escapes:
                    self._use(member, context, tested=False)
        return True

    def _use(self, value: _Value, context: _Context, *, tested: bool) -> None:
        value.source.runs = True
        if value.name:
            name = value.source.names[value.name]
            name.used = True
            name.used_at_load |= context.at_load
            name.used_outside_try |= not context.optional
            name.tested |= tested
