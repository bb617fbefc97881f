"""What a Python file says, as opposed to how it is laid out."""

import ast
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tracker.errors import TrackerError
from tracker.hashing import digest


def parse(source: bytes, filename: object) -> ast.Module:
    try:
        return ast.parse(source, str(filename))
    except SyntaxError as error:
        where = f", line {error.lineno}" if error.lineno else ""
        raise TrackerError(f"{filename}{where} is not valid Python: {error.msg}.") from error
    except ValueError as error:  # null bytes, before Python 3.12
        raise TrackerError(f"{filename} is not UTF-8 text. Save it so.") from error


def tree_hash(tree: ast.AST) -> str:
    """A hash that comments, docstrings and formatting do not change.

    It is the same under every Python version, which that of `ast.dump` is not.
    """
    tokens: list[str] = []
    pending: list[object] = [tree]
    while pending:
        item = pending.pop()
        if isinstance(item, ast.AST):
            fields = dict(_meaningful_fields(item))
            tokens.append(f"{type(item).__name__}({','.join(fields)})")
            pending.extend(fields.values())
        elif isinstance(item, list):
            tokens.append(f"[{len(item)}]")
            pending.extend(item)
        else:
            tokens.append(ascii(item))
    return digest(tokens)


def _meaningful_fields(node: ast.AST) -> Iterator[tuple[str, object]]:
    for name, value in sorted(ast.iter_fields(node)):
        if isinstance(value, list):
            value = [item for item in value if not _says_nothing(item, node)]
        if name != "kind" and value is not None and value != []:
            yield name, value


def is_comment(node: object) -> bool:
    """Whether it is a docstring, or a string that serves as a comment."""
    text = node.value if isinstance(node, ast.Expr) else None
    return isinstance(text, ast.Constant) and isinstance(text.value, str)


def _says_nothing(node: object, parent: ast.AST) -> bool:
    if is_comment(node):
        return True
    # Python versions differ in the empty pieces that they give an f-string.
    return isinstance(parent, ast.JoinedStr) and isinstance(node, ast.Constant) and not node.value


def imported_names(tree: ast.AST) -> Iterator[tuple[int, str]]:
    """(leading dots, dotted name) of all that may be a module imported anywhere in the tree."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            prefix = f"{node.module}." if node.module else ""
            yield from ((node.level, prefix + alias.name) for alias in node.names)


class Words(NamedTuple):
    """The texts in some code, and the names of its attributes.

    `keys` are the texts that stand as x["key"], and `choices` those that a value is tested for.
    """

    strings: set[str]
    keys: set[str]
    choices: set[str]
    attributes: set[str]


def words(trees: Iterable[ast.AST]) -> Words:
    found = Words(set(), set(), set(), set())
    for tree in trees:
        found.strings.update(_strings(tree))
        for node in ast.walk(tree):
            match node:
                case ast.Subscript(slice=ast.Constant(str(text))):
                    found.keys.add(text)
                case ast.Compare(comparators=[choice]) | ast.MatchValue(choice):
                    found.choices.update(_strings(choice))
                case ast.Attribute(attr=name):
                    found.attributes.add(name)
    return found


def _strings(tree: ast.AST) -> set[str]:
    constants = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return {value for value in constants if isinstance(value, str)}
