"""Removing the definitions that nothing can reach.

A name counts as used wherever it appears: in any module or scope, as an attribute, or inside a
string. That keeps too much, and never too little.
"""

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from tracker.studies.syntax import is_comment

# Importing one of these changes nothing for code that does not name it.
_QUIET_LIBRARIES = {*sys.stdlib_module_names, "numpy", "pandas", "runners", "scipy", "tracker"} - {
    "__future__"
}
_INERT = (
    *(ast.Constant, ast.Name, ast.Attribute, ast.Tuple, ast.List, ast.Set, ast.Dict, ast.Subscript),
    *(ast.UnaryOp, ast.BinOp, ast.unaryop, ast.operator, ast.expr_context, ast.keyword),
    *(ast.arguments, ast.arg),
)


class Pruner:
    """`local` holds every part of the names of the user's modules."""

    def __init__(self, trees: Collection[ast.Module], local: Collection[str]) -> None:
        self.trees, self.local = trees, local
        # A distribution of SciPy's is a value like any other, if `stats` can be nothing else.
        binders = [node for tree in trees for node in ast.walk(tree) if "stats" in bound_by(node)]
        self.has_stats = "scipy" not in local and all(
            isinstance(node, ast.ImportFrom) and node.module == "scipy" for node in binders
        )

    def is_inert(self, node: ast.AST) -> bool:
        """Whether evaluating it has no effect but to give a value."""
        match node:
            case ast.Lambda(args=arguments):
                return self.is_inert(arguments)
            case ast.Call(func=ast.Attribute(value=ast.Name("stats"))) if self.has_stats:
                pass
            case _ if not isinstance(node, _INERT):
                return False
        return all(map(self.is_inert, ast.iter_child_nodes(node)))

    def prune(self, entry: str) -> None:
        """Leaves in the trees only what runs at import, or can be reached from that or `entry`."""
        used = {entry}
        waiting: dict[str, list[ast.stmt]] = defaultdict(list)
        blocks: list[list[ast.stmt]] = []
        pending: list[ast.AST] = [*self.trees]
        while pending:
            node = pending.pop()
            for name in names_in(node):
                used.add(name)
                pending += waiting.pop(name, [])
            children = list(ast.iter_child_nodes(node))
            if isinstance(node, ast.Module | ast.FunctionDef):
                children = [child for child in children if not isinstance(child, ast.stmt)]
                node.body = [part for line in node.body for part in self._split(line)]
                blocks.append(node.body)
                for line in node.body:
                    name = self._only_defines(line)
                    (waiting[name] if name and name not in used else pending).append(line)
            pending += (child for child in children if not is_comment(child))
        dead = {line for lines in waiting.values() for line in lines}
        for block in blocks:
            block[:] = [line for line in block if line not in dead]

    def _split(self, line: ast.stmt) -> Iterator[ast.stmt]:
        """An import as one statement for each name, after one that only runs its module."""
        if isinstance(line, ast.Import):
            yield from (ast.Import([alias]) for alias in line.names)
        elif isinstance(line, ast.ImportFrom):
            if line.level or not self._is_quiet(line.module):
                yield ast.ImportFrom(line.module, [], line.level)
            yield from (ast.ImportFrom(line.module, [alias], line.level) for alias in line.names)
        elif not is_comment(line):
            yield line

    def _is_quiet(self, module: str | None) -> bool:
        top = (module or "").partition(".")[0]
        return top in _QUIET_LIBRARIES and top not in self.local

    def _only_defines(self, line: ast.stmt) -> str:
        """The name that a statement binds, if it does nothing else."""
        name = ""
        match line:
            case ast.FunctionDef(decorator_list=[]):
                name = (
                    line.name if all(map(self.is_inert, [line.args, *_some(line.returns)])) else ""
                )
            case ast.ClassDef(decorator_list=[], bases=[], keywords=[]):
                inert = all(is_comment(each) or self._only_defines(each) for each in line.body)
                name = line.name if inert else ""
            case ast.Assign(targets=[ast.Name(target)]) if self.is_inert(line.value):
                name = target
            case ast.Import(names=[alias]) if self._is_quiet(alias.name):
                (name,) = bound_by(line)
            case ast.ImportFrom(names=[alias]) if alias.name not in ("*", *self.local):
                ours = line.level or (line.module or "").partition(".")[0] in self.local
                name = (alias.asname or alias.name) if ours or self._is_quiet(line.module) else ""
        return "" if name.startswith("__") else name  # Python itself calls these.


def names_in(node: ast.AST) -> Iterable[str]:
    """Those by which the node itself may refer to a definition."""
    match node:
        case ast.Name(name) | ast.Attribute(attr=name) | ast.alias(name):
            return [name]
        case ast.Constant(str(text)):  # As in table.query("x < @limit").
            return re.findall(r"\w+", text)
    return []


def bound_by(node: ast.AST) -> list[str]:
    """The names that the node itself gives a value, or takes away."""
    match node:
        case ast.Name(name, ast.Store() | ast.Del()) | ast.arg(name):
            return [name]
        case ast.Import(aliases) | ast.ImportFrom(names=aliases):
            return [alias.asname or alias.name.partition(".")[0] for alias in aliases]
        case ast.MatchMapping(rest=str(name)):
            return [name]
        case ast.alias():
            return []
    own = getattr(node, "name", None)  # A function, a class, `except … as`, or a pattern.
    return [own] if isinstance(own, str) else []


def _some(node: ast.AST | None) -> list[ast.AST]:
    return [node] if node else []
