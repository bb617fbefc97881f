"""A hash of just the code that can affect one model. In doubt, more of the code counts."""

import ast
from collections import Counter
from collections.abc import Iterable

from tracker.hashing import digest
from tracker.studies import syntax
from tracker.studies.branches import BranchCutter
from tracker.studies.liveness import Pruner, bound_by, names_in
from tracker.studies.model_files import ModelFiles

# With any of these, code can reach a definition without naming it.
_REFLECTION = {
    *("globals", "locals", "vars", "dir", "eval", "exec", "modules", "inspect", "importlib"),
    *("__import__", "__dict__", "__globals__", "__builtins__", "__code__", "_getframe", "runpy"),
}
_LOOK_UPS = {"getattr", "hasattr", "attrgetter", "methodcaller", "__getattribute__"}
_NOT_THE_MODELS = ("hypotheses", "error_models", "published", "diagnostics", "figures")


def code_hash(files: ModelFiles, name: str, hypothesis: str, error_model: str) -> str:
    """Of what the function or `Problem` of this name can run for these two arguments."""
    for arguments in ((hypothesis, error_model), None):
        trees = {
            module: syntax.parse(file.source, file.path)
            for module, file in files.modules.items()
            if file.source
        }
        if _cut(files, trees, name, arguments):
            hashes = {module: syntax.tree_hash(tree) for module, tree in trees.items() if tree.body}
            hashes |= {module: f.hash for module, f in files.modules.items() if f.source is None}
            return digest("slice", hashes.pop(files.entry, ""), hashes, name)
    return digest("whole", files.hash(), name)


def _cut(
    files: ModelFiles, trees: dict[str, ast.Module], name: str, arguments: tuple[str, str] | None
) -> bool:
    """Cuts the trees down. False if what is left shows that the cuts were not safe."""
    local = {part for module in files.modules for part in module.split(".")}
    pruner, entry = Pruner(list(trees.values()), local), trees[files.entry]
    for tree in trees.values():
        tree.body = [line for line in tree.body if not _is_script(line)]
    build, references = None, {}
    if arguments:
        declaration = _problem_call(entry, name, pruner)
        first = declaration.args[0] if declaration and declaration.args else ast.Name(name)
        build = _definition(entry, first.id) if isinstance(first, ast.Name) else None
        references = {name: int(bool(declaration))} | {
            getattr(first, "id", name): bool(declaration)
        }
    cutter = BranchCutter({}, pruner.is_inert)
    if arguments and isinstance(build, ast.FunctionDef) and not build.decorator_list:
        cutter = BranchCutter(_constant_arguments(build, arguments), pruner.is_inert)
        cutter.generic_visit(build)
        _narrow_tables(entry, build, cutter, trees.values())
    pruner.prune(name)

    nodes = [node for tree in trees.values() for node in ast.walk(tree)]
    used = _count_names(nodes)
    if any(used[each] > count for each, count in references.items()):
        return False  # The code calls `build` itself, perhaps for another hypothesis.
    imports = (node.name for node in nodes if isinstance(node, ast.alias))
    holds_module = any(module.partition(".")[0] in local for module in imports)
    strings = {word for node in nodes if isinstance(node, ast.Constant) for word in names_in(node)}
    return not (
        _REFLECTION & {*used, *(word for word in strings if word.startswith("__"))}
        or (holds_module and _LOOK_UPS & used.keys())
    )


def _count_names(nodes: Iterable[ast.AST]) -> Counter[str]:
    code = (node for node in nodes if not isinstance(node, ast.Constant))
    return Counter(name for node in code for name in names_in(node))


def _is_script(line: ast.stmt) -> bool:
    main = "__name__ == '__main__'"
    return isinstance(line, ast.If) and not line.orelse and ast.unparse(line.test) == main


def _definition(tree: ast.Module, name: str) -> ast.AST | None:
    """The function, or the assigned expression, if nothing else in the module binds the name."""
    binders = [node for node in ast.walk(tree) if {name, "*"} & set(bound_by(node))]
    for line in tree.body if len(binders) == 1 else ():
        if isinstance(line, ast.FunctionDef) and line.name == name:
            return line
        if isinstance(line, ast.Assign) and line.targets == binders:
            return line.value
    return None


def _problem_call(tree: ast.Module, name: str, pruner: Pruner) -> ast.Call | None:
    """`name = Problem(…)`, less the keywords that no model depends on."""
    call = _definition(tree, name)
    if not isinstance(call, ast.Call):
        return None
    binders = [node for node in ast.walk(tree) if "Problem" in bound_by(node)]
    ours = [getattr(node, "module", "") for node in binders] in (["tracker"], ["tracker.problem"])
    if ast.unparse(call.func) not in ("tracker.Problem", "Problem" * ours):
        return None
    call.keywords = [
        keyword
        for keyword in call.keywords
        if keyword.arg not in _NOT_THE_MODELS or not pruner.is_inert(_unlisted(keyword.value))
    ]
    return call


def _unlisted(value: ast.expr) -> ast.expr:
    match value:
        case ast.Call(ast.Name("list" | "tuple" | "sorted"), [ast.Name() as inner], []):
            return inner
    return value


def _constant_arguments(build: ast.FunctionDef, arguments: tuple[str, str]) -> dict[str, str]:
    parameters = [each.arg for each in (*build.args.posonlyargs, *build.args.args)][1:3]
    bindings = Counter(name for node in ast.walk(build) for name in bound_by(node))
    return {n: value for n, value in zip(parameters, arguments, strict=False) if bindings[n] == 1}


def _narrow_tables(
    entry: ast.Module, build: ast.FunctionDef, cutter: BranchCutter, trees: Iterable[ast.Module]
) -> None:
    """A module's dict that is used only as `TABLE[hypothesis]` needs only that entry."""
    look_ups: Counter[tuple[str, str]] = Counter()
    for node in ast.walk(build):
        match node:
            case ast.Subscript(ast.Name(table), ast.Name(key), ast.Load()) | ast.Compare(
                ast.Name(key), [ast.In() | ast.NotIn()], [ast.Name(table)]
            ) if key in cutter.known:
                look_ups[table, key] += 1
    used = _count_names(node for tree in trees for node in ast.walk(tree))
    for (table, key), count in look_ups.items():
        if isinstance(literal := _definition(entry, table), ast.Dict) and used[table] == count + 1:
            cutter.narrow(literal, cutter.known[key])
