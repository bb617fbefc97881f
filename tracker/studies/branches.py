"""A function with the branches cut out that some known arguments never take."""

import ast
from collections.abc import Callable, Mapping
from typing import Any

_TEXT_METHODS = ("startswith", "endswith", "lower", "upper", "casefold", "split", "partition")
_PLAIN = (
    *(ast.Constant, ast.Tuple, ast.List, ast.Set, ast.Compare, ast.Subscript, ast.Slice),
    *(ast.UnaryOp, ast.Call, ast.cmpop, ast.unaryop, ast.expr_context),
)
# These change the meaning of the whole function, even from a branch that is never taken.
_FAR_REACHING = (ast.Global, ast.Nonlocal, ast.Yield, ast.YieldFrom)
_UNKNOWN = object()


class BranchCutter(ast.NodeTransformer):
    """`known` names must never be bound anew. `is_inert` says that an expression does nothing."""

    def __init__(self, known: Mapping[str, str], is_inert: Callable[[ast.AST], bool]) -> None:
        self.known, self.is_inert = known, is_inert

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        for name in ("body", "orelse"):
            if isinstance(block := getattr(node, name, None), list):
                ends = [
                    i for i, line in enumerate(block) if isinstance(line, ast.Return | ast.Raise)
                ]
                if ends and _is_removable(*block[ends[0] + 1 :]):
                    del block[ends[0] + 1 :]
        return node

    def visit_If(self, node: ast.If) -> Any:
        truth = self.truth(node.test) if _is_removable(node) else None
        self.generic_visit(node)
        return node if truth is None else node.body if truth else node.orelse

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        truth = self.truth(node.test) if _is_removable(node) else None
        self.generic_visit(node)
        return node if truth is None else node.body if truth else node.orelse

    def visit_Match(self, node: ast.Match) -> Any:
        subject = self.value(node.subject) if _is_removable(node) else _UNKNOWN
        self.generic_visit(node)
        for case in node.cases:
            options = getattr(case.pattern, "patterns", None)
            patterns = (
                options if options and isinstance(case.pattern, ast.MatchOr) else [case.pattern]
            )
            values = [self._pattern_value(pattern, subject) for pattern in patterns]
            if subject is _UNKNOWN or case.guard or any(value is _UNKNOWN for value in values):
                return node
            if subject in values:
                return case.body
        return []

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.value, ast.Dict):
            self.narrow(node.value, self.value(node.slice))
        return node

    def narrow(self, table: ast.Dict, wanted: Any) -> None:
        """Drops the entries of a dict that is only ever asked for one key."""
        if wanted is not _UNKNOWN and all(isinstance(key, ast.Constant) for key in table.keys):
            kept = [
                (key, value)
                for key, value in zip(table.keys, table.values, strict=True)
                if getattr(key, "value", None) == wanted or not self.is_inert(value)
            ]
            table.keys, table.values = [key for key, _ in kept], [value for _, value in kept]

    def truth(self, test: ast.expr) -> bool | None:
        """None if it is not known, or if finding it out would run anything."""
        if isinstance(test, ast.BoolOp):
            deciding = isinstance(test.op, ast.Or)
            for truth in map(self.truth, test.values):
                if truth is None or truth == deciding:
                    return truth
            return not deciding
        value = self.value(test)
        return None if value is _UNKNOWN else bool(value)

    def value(self, expression: ast.expr) -> Any:
        for node in ast.walk(expression):
            if not (
                isinstance(node, _PLAIN)
                or (isinstance(node, ast.Name) and node.id in self.known)
                or (isinstance(node, ast.Attribute) and node.attr in _TEXT_METHODS)
            ) or isinstance(node, ast.Is | ast.IsNot):
                return _UNKNOWN
        try:
            return eval(ast.unparse(expression), {"__builtins__": {}}, dict(self.known))
        except Exception:
            return _UNKNOWN

    def _pattern_value(self, pattern: ast.pattern, subject: Any) -> Any:
        match pattern:
            case ast.MatchValue(value):
                return self.value(value)
            case ast.MatchAs(pattern=None, name=None):
                return subject
        return _UNKNOWN


def _is_removable(*nodes: ast.AST) -> bool:
    return not any(isinstance(each, _FAR_REACHING) for node in nodes for each in ast.walk(node))
