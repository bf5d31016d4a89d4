"""A digest of a module's source and of all that it imports from its own top-level package."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path


@cache
def hash_sources(module_name: str, module_path: Path) -> bytes:
    """Follow imports transitively. The digest depends on contents, not on modification times."""
    root = module_path.parents[module_name.count(".") + (module_path.stem == "__init__")]
    package_prefix = module_name.partition(".")[0]
    sources: dict[Path, bytes] = {}
    pending = [module_path]
    while pending:
        if (path := pending.pop()) in sources:
            continue
        sources[path] = path.read_bytes()
        package = path.parent.relative_to(root).parts
        for parts in _list_imports(ast.parse(sources[path]), package):
            if parts[0] == package_prefix and (imported := _find_source(root, parts)):
                pending.append(imported)
    digests = (hashlib.sha256(sources[path]).digest() for path in sorted(sources))
    return hashlib.sha256(b"".join(digests)).digest()


def _list_imports(node: ast.AST, package: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """Yield each imported absolute name, split at its dots. Skipping expressions saves time."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Import):
            yield from (tuple(alias.name.split(".")) for alias in child.names)
        elif isinstance(child, ast.ImportFrom):
            base = package[: len(package) + 1 - child.level] if child.level else ()
            module = child.module.split(".") if child.module else []
            yield from ((*base, *module, alias.name) for alias in child.names)
        elif not isinstance(child, ast.expr):
            yield from _list_imports(child, package)


def _find_source(root: Path, parts: tuple[str, ...]) -> Path | None:
    """The file of the module named by `parts`, or of the module that has it as an attribute."""
    for base in (root.joinpath(*parts), root.joinpath(*parts[:-1])):
        for path in (base / "__init__.py", base.parent / f"{base.name}.py"):
            if path.is_file():
                return path
    return None
