"""Finds the template of every message in the source. Run it to bring the catalogues into step with them."""

import ast
import re
from pathlib import Path

import polib
import traditional

from eigenlens._options import DECLARED, SECTIONS

PACKAGE = Path(__file__).resolve().parents[1] / "src/eigenlens"
SIMPLIFIED, TRADITIONAL = (PACKAGE / f"_text/locale/{name}/LC_MESSAGES/eigenlens.po" for name in ("zh", "zh-TW"))
FIELD = re.compile(r"\{(\w+)(?::([^{}]+))?\}")
# Their templates come from a model file.
READS_FILES = "_model/file"


class Unresolved(Exception):
    """A template that is put together as the program runs cannot be translated."""


def modules():
    for path in sorted(PACKAGE.rglob("*.py")):
        name = path.relative_to(PACKAGE).as_posix()
        if not name.startswith(READS_FILES):
            yield name, ast.parse(path.read_text(encoding="utf-8"))


def parameters(function):
    return [each.arg for each in function.args.posonlyargs + function.args.args if each.arg != "self"]


def template_positions(trees):
    """For each function or class that has a parameter called `template`, its position in a call."""
    positions = {}
    for parent in (node for tree in trees for node in ast.walk(tree)):
        for function in (node for node in ast.iter_child_nodes(parent) if isinstance(node, ast.FunctionDef)):
            names = parameters(function)
            if "template" in names:
                positions[parent.name if function.name == "__init__" else function.name] = names.index("template")
    return positions


def assigned(name, scope):
    for node in scope.body if isinstance(scope, ast.Module) else ast.walk(scope):
        if isinstance(node, ast.AugAssign) and ast.unparse(node.target) == name:
            raise Unresolved
        for target in node.targets if isinstance(node, ast.Assign) else ():
            unpacked = isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple)
            pairs = zip(target.elts, node.value.elts, strict=True) if unpacked else [(target, node.value)]
            yield from (value for each, value in pairs if ast.unparse(each) == name)


def texts(node, scopes):
    """What an expression may be. `scopes` run from the innermost outwards."""
    match node:
        case ast.Constant(value=str(text)):
            return [text]
        case ast.Attribute(attr="template"):
            return []
        case ast.IfExp():
            return texts(node.body, scopes) + texts(node.orelse, scopes)
        case ast.Subscript():
            return texts(node.value, scopes)
        case ast.Dict(values=choices) | ast.Tuple(elts=choices):
            return [text for choice in choices for text in texts(choice, scopes)]
        case ast.Name(id=name):
            for scope in scopes:
                if isinstance(scope, ast.FunctionDef) and name in parameters(scope):
                    if name == "template":
                        return []  # found where the function is called
                    break
                if values := list(assigned(name, scope)):
                    return [text for value in values for text in texts(value, scopes)]
    raise Unresolved


def calls(node, scopes):
    scopes = [node, *scopes] if isinstance(node, ast.Module | ast.FunctionDef) else scopes
    if isinstance(node, ast.Call):
        yield node, scopes
    for child in ast.iter_child_nodes(node):
        yield from calls(child, scopes)


def extracted():
    """Each template with its modules, and the places whose template cannot be told."""
    trees = dict(modules())
    positions, found, unresolved = template_positions(trees.values()), {}, []
    for name, tree in trees.items():
        for call, scopes in calls(tree, []):
            position = positions.get(ast.unparse(call.func).rpartition(".")[2])
            if position is None or position >= len(call.args):
                continue
            try:
                for text in filter(None, texts(call.args[position], scopes)):
                    found.setdefault(text, set()).add(name)
            except Unresolved:
                unresolved.append(f"{name}:{call.lineno}")
    # The app shows these, which lie below the messages.
    for text in (*SECTIONS, *(option.help for option in DECLARED.values())):
        found.setdefault(text, set()).add("_options.py")
    return found, unresolved


def update(path):
    known = polib.pofile(path)
    updated = polib.POFile(wrapwidth=0)
    updated.header, updated.metadata = known.header, known.metadata
    translations = {entry.msgid: entry.msgstr for entry in known}
    for template, names in extracted()[0].items():
        places = [(name, "") for name in sorted(names)]
        updated.append(polib.POEntry(msgid=template, msgstr=translations.get(template, ""), occurrences=places))
    updated.save(path)


if __name__ == "__main__":
    update(SIMPLIFIED)
    traditional.derived(polib.pofile(SIMPLIFIED)).save(TRADITIONAL)
