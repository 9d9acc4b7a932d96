"""What the shape of one expression says, whatever its variables hold."""

from tree_sitter import Node

from solpi_doctor.pi.source.syntax import text_of

_WRAPPERS = frozenset({
    "parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression",
    "await_expression",
})  # fmt: skip
_BRANCHES = frozenset({
    "statement_block", "if_statement", "switch_statement", "ternary_expression",
    "binary_expression", "for_statement", "for_in_statement", "while_statement",
})  # fmt: skip


def loaded_by(node: Node) -> Node | None:
    """The fixed string in `import("x")` or `require("x")`."""
    callee = node.children[0] if node.type == "call_expression" else None
    if callee is None or callee.named_child_count or text_of(callee) not in ("import", "require"):
        return None
    arguments = node.child_by_field_name("arguments")
    given = arguments.named_children if arguments else ()
    source = next((argument for argument in given if argument.type != "comment"), None)
    is_text = source and source.type in ("string", "template_string")
    return source if is_text and "${" not in text_of(source) else None


def unwrapped(node: Node | None) -> Node | None:
    while node and node.type in _WRAPPERS and node.named_children:
        node = node.named_children[0]
    return node


def is_always_called(node: Node) -> bool:
    """Whether the expression is called, constructed or extended, under no condition."""
    parent = node.parent
    callee = parent and (
        parent.child_by_field_name("function") or parent.child_by_field_name("constructor")
    )
    if parent is None or (callee != node and parent.type != "extends_clause"):
        return False
    while parent := parent.parent:
        if parent.type in _BRANCHES:
            return False
    return True


def is_tested(node: Node) -> bool:
    """Whether the expression is a condition, or stands before `?.`, `??`, `||` or `&&`."""
    parent = node.parent
    if parent is None:
        return False
    operator = text_of(parent.child_by_field_name("operator"))
    if parent.type == "binary_expression" and operator in ("===", "!==", "==", "!="):
        return any(side.type in ("undefined", "null") for side in parent.named_children)
    if parent.child_by_field_name("condition") == node or operator in ("typeof", "!"):
        return True
    follower = node.next_sibling
    return follower is not None and follower.type in ("?.", "optional_chain", "??", "||", "&&")
