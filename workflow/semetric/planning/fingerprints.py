"""Short digests of code and input files. As a rule's params, they make it rerun on a change."""

import ast
import hashlib
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.util import cache_from_source
from pathlib import Path

from semetric.bundle import PACKAGE
from semetric.dataset.images.stamps import checksum, stamp
from semetric.registry import MEASURES
from semetric.storage.whole import write_text

# The entries that a job uses reach it by name, so another entry's line must not rerun it.
UNTRACKED = {"registry"}
NAMED_CODE = re.compile(r"([a-z_.]+):\w+")
DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef)


def digest(parts: Iterable[object]) -> str:
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(repr(part).encode() + b"\0")
    return hashed.hexdigest()[:16]


def of_texts(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="surrogatepass")).hexdigest()[:16]


def of_content(paths: Iterable[str | Path]) -> str:
    return digest(Path(path).read_bytes() for path in paths)


def of_large_files(paths: Iterable[Path], memory: str) -> str:
    """Of their names and content. The folder `memory` spares reading them at every start."""
    files = [path for path in paths if path.is_file()]
    note = Path(memory, digest([*files, *map(stamp, files)]))
    if not note.is_file():
        content = digest((path.name, checksum(path)) for path in files)
        try:
            write_text(note, content)
        except OSError:  # a dry run may have no right to write
            return content
    return note.read_text(encoding="ascii")


@cache
def of_code(*entries: str) -> str:
    """Of these modules ("a.b" or "a.b:name") and all of the package that they import or load."""
    seen: set[str] = set()
    pending = [entry.partition(":")[0] for entry in entries]
    while pending:
        if (module := pending.pop()) not in seen and module not in UNTRACKED:
            seen.add(module)
            pending += _parse(module)[1]
    return digest(_parse(module)[0] for module in sorted(seen))


@cache
def _parse(module: str) -> tuple[str, list[str]]:
    """A digest of the module's code, and the modules it imports."""
    code, imported, reads_measures = _remembered(_file(module))
    if reads_measures:  # any code with a taxonomy may ask it for any measure
        code += repr(MEASURES)
        imported += [entry.partition(":")[0] for entry in MEASURES.values()]
    return code, [name for name in imported if _is_module(name)]


def _remembered(path: Path) -> tuple[str, list[str], bool]:
    """Kept beside the bytecode, since parsing the package took a third of every start."""
    source, note = path.read_bytes(), Path(cache_from_source(str(path))).with_suffix(".json")
    key = digest([source, Path(__file__).read_bytes()])
    with suppress(OSError, ValueError, KeyError):
        return tuple(json.loads(note.read_bytes())[key])
    found = _analysed(source)
    with suppress(OSError):  # a read-only installation
        write_text(note, json.dumps({key: found}))
    return found


def _analysed(source: bytes) -> tuple[str, list[str], bool]:
    """A digest without comments, docstrings or layout; what it may import; if it reads MEASURES."""
    tree, imported, reads_measures = ast.parse(source), [], False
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
            reads_measures = True
        elif isinstance(node, DOCUMENTED) and ast.get_docstring(node):
            node.body = node.body[1:]
    return digest([ast.unparse(tree)]), imported, reads_measures


@cache
def _is_module(name: str) -> bool:
    return _file(name).is_file()


def _file(module: str) -> Path:
    return PACKAGE / f"{module.replace('.', '/')}.py"
