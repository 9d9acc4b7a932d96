"""Whether a variable really holds Pi's `pi` or `ctx`, told from where it is declared."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from solpi_doctor.pi.source.members import MemberUse
from solpi_doctor.pi.source.syntax import bound_names, text_of

_TYPE_OF = {"pi": "ExtensionAPI", "ctx": r"Extension\w*Context"}
_REGISTRATION = re.compile(r"on|register(?:Command|Shortcut|Tool)")
_HANDLER_KEYS = ("handler", "execute")


def confirms(use: MemberUse, tree: Node, data: bytes, start: int = 0) -> bool:
    """`data` is the whole file, and `tree` was parsed from `start` on."""
    name = _node_at(tree, use.offset - start)
    variable = _node_at(tree, use.root_offset - start)
    if name is None or variable is None or name.type != "property_identifier":
        return False
    declaration = _declaration_of(variable) if variable.type == "identifier" else None
    annotation = text_of(declaration and declaration.child_by_field_name("type")).lstrip(": ")
    if annotation and annotation != "any":
        return _is_pis_type(annotation, use.root, data)
    # Nothing else has a `ctx.modelRegistry`, but many things are called `ctx`.
    if use.holder != use.root:
        return True
    return declaration is not None and _is_handed_over(declaration, use.root)


def is_guarded(use: MemberUse, tree: Node) -> bool:
    """Whether a `catch` of the same function stands around the use."""
    node = _node_at(tree, use.offset)
    while node and (parent := node.parent) and not _parameters(node):
        if parent.child_by_field_name("handler") and parent.child_by_field_name("body") == node:
            return True
        node = parent
    return False


def _node_at(tree: Node, offset: int) -> Node | None:
    return tree.descendant_for_byte_range(offset, offset + 1)


def _ancestors(node: Node) -> Iterator[Node]:
    while parent := node.parent:
        yield parent
        node = parent


def _parameters(node: Node) -> list[Node]:
    if only := node.child_by_field_name("parameter"):
        return [only]
    listed = node.child_by_field_name("parameters")
    return listed.named_children if listed else []


def _declaration_of(variable: Node) -> Node | None:
    """The parameter or the declarator that gives the variable its meaning."""
    for scope in _ancestors(variable):
        declarations = [*_parameters(scope)]
        if scope.type == "for_in_statement" and (left := scope.child_by_field_name("left")):
            declarations.append(left)
        for statement in scope.named_children:
            if statement.type in ("lexical_declaration", "variable_declaration"):
                declarations += statement.named_children
        for declaration in declarations:
            if text_of(variable) in bound_names(declaration):
                return declaration
    return None


def _is_pis_type(annotation: str, root: str, data: bytes) -> bool:
    named = re.fullmatch(rf"({_TYPE_OF[root]})(?: ?\| ?(?:undefined|null))*", annotation)
    if not named or b"/pi-coding-agent" not in data:
        return False
    name = named[1].encode()
    return not re.search(rb"(?:interface %b\b|type %b ?=)" % (name, name), data)


def _is_handed_over(declaration: Node, root: str) -> bool:
    """Whether an untyped variable is a parameter that Pi fills."""
    function = next(filter(_parameters, _ancestors(declaration)), None)
    if function is None or function.parent is None or declaration not in _parameters(function):
        return False
    if root == "pi":
        registers = re.escape(text_of(declaration).partition(":")[0]) + r"\.(?:on|register\w+)\("
        return re.search(rf"(?<![\w$.]){registers}", text_of(function)) is not None
    # A handler is an argument of the call, or the `handler` or `execute` of one.
    argument: Node | None = function
    entry = function.parent if function.parent.type == "pair" else function
    key = entry.child_by_field_name("key") or entry.child_by_field_name("name")
    if text_of(key) in _HANDLER_KEYS:
        argument = entry.parent
    call = argument and argument.parent and argument.parent.parent
    callee = call and call.child_by_field_name("function")
    method = text_of(callee and callee.child_by_field_name("property"))
    # Pi never passes `ctx` first to a handler of `on`, as an event emitter might.
    is_first = method == "on" and _parameters(function)[0] == declaration
    return _REGISTRATION.fullmatch(method) is not None and not is_first
