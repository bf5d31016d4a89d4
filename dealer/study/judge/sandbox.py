"""The bubblewrap command line that confines one bot."""

import os
import secrets
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import dealer
from dealer.errors import DealerError

MAX_TASKS = 64
"""Processes and threads together."""
MAX_BUILD_TASKS = 512
TMP_BYTES = 64 << 20
BUILD_TMP_BYTES = 1 << 30
MAX_OPEN_FILES = 256
_SYSTEM_PATHS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
_SYSTEM_FILES = ("alternatives", "ld.so.cache", "java*")
_TOOLCHAINS = ("javac", "go", "node")
_PACKAGE_DIRECTORY = Path(dealer.__file__).resolve().parent
_SOLVER_CACHE = _PACKAGE_DIRECTORY / "odds" / "__pycache__"
_FIRST_UNUSED_UID = 1 << 30


class Sandbox:
    """Gives a program the system's and Python's files read-only, and nothing else of the machine.

    Args:
        memory_mb: Each process may map twice this much. `Supervisor` limits their total.
        hidden: Directories to mask if they lie inside those files.

    Raises:
        DealerError: This machine cannot run such a sandbox.
    """

    def __init__(self, memory_mb: int, hidden: Sequence[Path]) -> None:
        self._memory_mb = memory_mb
        self._bwrap = shutil.which("bwrap") or ""
        advice = "or pass --no-sandbox if you trust every submission"
        if not self._bwrap:
            raise DealerError(f"the sandbox needs Linux and bubblewrap: install it, {advice}")
        self._mounts = list(_generate_mounts(hidden))
        probe = self.wrap_command([sys.executable, "-c", "import dealer.bots"], Path("/usr"))
        result = subprocess.run(probe, capture_output=True, text=True, errors="replace")
        if result.returncode:
            raise DealerError(
                f"bubblewrap cannot run Python in a sandbox here ({result.stderr.strip()[-300:]}): "
                f"allow user namespaces and run this as an ordinary user, {advice}"
            )

    def wrap_command(
        self,
        argv: Sequence[str],
        directory: Path,
        variables: Mapping[str, str] | None = None,
        *,
        build_directory: Path | None = None,
        is_build: bool = False,
    ) -> list[str]:
        """Return the command that runs `argv` in `directory`, which it may only read.

        Args:
            build_directory: Is writable if `is_build`, and otherwise readable.
        """
        tmp_bytes = BUILD_TMP_BYTES if is_build else TMP_BYTES
        # bubblewrap's own process is visible inside, so it must not have the environment either.
        command = ["env", "-i", *self._list_variables(variables or {}), self._bwrap]
        command += ["--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts"]
        command += ["--unshare-cgroup-try", "--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev"]
        command += ["--perms", "1777", "--size", str(tmp_bytes), "--tmpfs", "/tmp", *self._mounts]
        command += _bind_path(directory)
        if build_directory:
            command += _bind_path(build_directory, "--bind" if is_build else "--ro-bind")
        command += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", str(directory)]
        limits = {
            "nproc": MAX_BUILD_TASKS if is_build else MAX_TASKS,
            "data": (max(self._memory_mb, 1024) if is_build else self._memory_mb) << 21,
            "fsize": tmp_bytes,
            "nofile": MAX_OPEN_FILES,
            "core": 0,
        }
        command += _list_identity_arguments()
        command += ["prlimit", *(f"--{name}={value}" for name, value in limits.items())]
        return [*command, "nice", "-n", "5", *argv]

    def _list_variables(self, extra: Mapping[str, str]) -> list[str]:
        programs = [Path(sys.executable).parent, *(root / "bin" for root in _list_toolchains())]
        libraries = [_PACKAGE_DIRECTORY.parent, *_list_library_paths()]
        variables = {
            "PATH": os.pathsep.join([*map(str, programs), "/usr/local/bin", "/usr/bin", "/bin"]),
            "HOME": "/tmp",
            "LANG": "C.UTF-8",
            "PYTHONPATH": os.pathsep.join(map(str, libraries)),
            "PYTHONHASHSEED": "0",
            "PYTHONUNBUFFERED": "1",
            "OPENBLAS_NUM_THREADS": "1",
            "GOMAXPROCS": "2",
            "CGO_ENABLED": "0",
            "JAVA_TOOL_OPTIONS": f"-XX:MaxRAM={self._memory_mb}m -XX:MaxRAMPercentage=60",
        }
        return [f"{name}={value}" for name, value in (variables | dict(extra)).items()]


def _list_identity_arguments() -> list[str]:
    """The kernel exempts root from the process limit, so root's bots each get an unused uid."""
    uid_map = Path("/proc/self/uid_map")
    if os.getuid() or (uid_map.exists() and uid_map.read_text().split()[2] != "4294967295"):
        return ["--unshare-user", "--disable-userns", "--"]
    uid = _FIRST_UNUSED_UID + secrets.randbelow(_FIRST_UNUSED_UID // 2)
    capabilities = ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
    identity = [f"--reuid={uid}", f"--regid={uid}", "--clear-groups", "--inh-caps=-all"]
    return [*capabilities, "--", "setpriv", *identity]


def _list_toolchains() -> list[Path]:
    """Return the installation directories of the toolchains. A home directory is never one."""
    programs = [Path(path).resolve() for name in _TOOLCHAINS if (path := shutil.which(name))]
    roots = [program.parent.parent for program in programs if program.parent.name == "bin"]
    private = (Path.home(), Path.home() / ".local")
    return [root for root in roots if not any(path.is_relative_to(root) for path in private)]


def _list_library_paths() -> list[Path]:
    paths = map(Path, sys.path)
    return [path for path in paths if path.name in ("site-packages", "dist-packages")]


def _generate_mounts(hidden: Sequence[Path]) -> Iterator[str]:
    python_paths = [Path(sys.prefix), Path(sys.base_prefix), *_list_library_paths()]
    paths = {*map(Path, _SYSTEM_PATHS), _PACKAGE_DIRECTORY, *_list_toolchains(), *python_paths}
    paths.update(path.resolve() for path in python_paths)
    paths.update(path for pattern in _SYSTEM_FILES for path in Path("/etc").glob(pattern))
    for path in sorted(paths):
        if path.exists() and paths.isdisjoint(path.parents):
            yield from _bind_path(path)
            for directory in (each.resolve() for each in hidden):
                if directory.is_relative_to(path.resolve()):
                    mask = path / directory.relative_to(path.resolve())
                    yield from ("--size", "4096", "--tmpfs", str(mask))
    if _SOLVER_CACHE.is_dir():
        # Numba reads a cache only from a directory that it can write to.
        yield from ("--perms", "1777", "--size", str(TMP_BYTES), "--tmpfs", str(_SOLVER_CACHE))
        for path in _SOLVER_CACHE.iterdir():
            if path.suffix in (".nbi", ".nbc", ".pyc"):
                yield from ("--ro-bind-try", str(path), str(path))


def _bind_path(path: Path, option: str = "--ro-bind") -> list[str]:
    """Bind `path` at the same path, under parents that any uid can enter."""
    parents = [word for parent in reversed(path.parents[:-1]) for word in ("--dir", str(parent))]
    return [*parents, option, str(path), str(path)]
