"""Short digests of code and input files. As a rule's params, they make it rerun on a change."""

import ast
import hashlib
import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from semetric.bundle import PACKAGE
from semetric.registry import MEASURES

# The entries that a job uses reach it by name, so another entry's line must not rerun it.
UNTRACKED = {"registry"}
NAMED_CODE = re.compile(r"([a-z_.]+):\w+")
DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef)


def digest(parts: Iterable[object]) -> str:
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(repr(part).encode() + b"\0")
    return hashed.hexdigest()[:16]


def of_content(paths: Iterable[str | Path]) -> str:
    return digest(Path(path).read_bytes() for path in paths)


def of_stamps(paths: Iterable[str | Path]) -> str:
    """By size and time of change, for files too many or too large to read at every start."""

    def stamp(path: str | Path) -> object:
        try:
            status = os.stat(path)
        except OSError:
            return str(path)
        return str(path), status.st_size, status.st_mtime_ns

    return digest(map(stamp, paths))


@cache
def of_code(*entries: str) -> str:
    """Of these modules ("a.b" or "a.b:name") and all of the package that they import or load."""
    seen: set[str] = set()
    pending = [entry.partition(":")[0] for entry in entries]
    while pending:
        if (module := pending.pop()) not in seen | UNTRACKED:
            seen.add(module)
            pending += _parse(module)[1]
    return digest(_parse(module)[0] for module in sorted(seen))


@cache
def _parse(module: str) -> tuple[str, list[str]]:
    """The module's code without comments, docstrings or layout, and the modules it imports."""
    tree, imported, tables = ast.parse(_file(module).read_bytes()), [], ""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("semetric"):
            base = (node.module or "").split(".")[1:]
            names = [".".join(base), *(".".join([*base, alias.name]) for alias in node.names)]
            imported += names
        elif isinstance(node, ast.Import):
            imported += [
                alias.name.removeprefix("semetric.")
                for alias in node.names
                if "semetric." in alias.name
            ]
        elif isinstance(node, ast.Constant) and (code := NAMED_CODE.fullmatch(str(node.value))):
            imported.append(code[1])
        elif "MEASURES" in (getattr(node, "id", ""), getattr(node, "attr", "")):
            # Any code with a taxonomy may ask it for any measure.
            imported += [code.partition(":")[0] for code in MEASURES.values()]
            tables = repr(MEASURES)
        elif isinstance(node, DOCUMENTED) and ast.get_docstring(node):
            node.body = node.body[1:]
    return ast.unparse(tree) + tables, [name for name in imported if _file(name).is_file()]


def _file(module: str) -> Path:
    return PACKAGE / f"{module.replace('.', '/')}.py"
