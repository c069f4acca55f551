"""Finds the binary for a platform: an override, a prebuilt one, a packed one, or one built from the source."""

from __future__ import annotations

import fcntl
import hashlib
import json
import lzma
import os
import shutil
import stat
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ansible.utils.display import Display

ROOT = Path(__file__).resolve().parents[2]
ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}
BUILD = ("go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -buildid=")


class UnavailableError(Exception):
    """There is no binary to run. The message says what to do."""


@dataclass(frozen=True)
class Binary:
    """A binary that may not have been unpacked or built yet."""

    # Returns a name that changes whenever the content does.
    key: Callable[[], str]
    # Returns the file, which it makes if need be.
    path: Callable[[], Path]


def platform_of(system: str, machine: str) -> str:
    """Return Go's name for what uname prints, such as linux-amd64."""
    return f"{system.lower()}-{ARCHITECTURES.get(machine, machine)}"


def local_platform() -> str:
    """Return the controller's platform."""
    return platform_of(os.uname().sysname, os.uname().machine)


def find(platform: str) -> Binary:
    """Return the binary for a platform."""
    if platform == local_platform():
        override = os.environ.get("SETTLED_BINARY")
        prebuilt = Path(override).expanduser().absolute() if override else ROOT / "bin" / "settled"
        if override and not os.access(prebuilt, os.X_OK):
            raise UnavailableError(f"SETTLED_BINARY: {prebuilt} is not a program")
        if os.access(prebuilt, os.X_OK):
            return Binary(lambda: hashlib.sha256(prebuilt.read_bytes()).hexdigest(), lambda: prebuilt)
    index = ROOT / "prebuilt" / "index.json"
    packed = json.loads(index.read_text()).get(platform) if index.exists() else None
    if packed:
        return _cached(packed["sha256"], lambda target: _unpack(target, **packed))
    return _cached(_source_digest(platform), lambda target: _build(target, platform))


def _cached(key: str, make: Callable[[Path], None]) -> Binary:
    def path() -> Path:
        target = _cache() / key
        if target.exists():
            return target
        with open(f"{target}.lock", "w", encoding="utf-8") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not target.exists():
                partial = target.with_suffix(".partial")
                partial.unlink(missing_ok=True)
                make(partial)
                partial.chmod(0o700)
                partial.replace(target)
        return target

    def guarded() -> Path:
        try:
            return path()
        except OSError as error:
            raise UnavailableError(f"cannot cache the binary: {error}. SETTLED_CACHE can name another folder") from error

    return Binary(lambda: key, guarded)


def _cache() -> Path:
    """Return a folder that only this user can write, and from which programs can run."""
    # In a container, the user may have no home. The ~ then stays.
    home = Path(os.path.expanduser(os.environ.get("XDG_CACHE_HOME") or "~/.cache")) / "settled-k8s"
    shared = [Path(parent) / f"settled-k8s-{os.geteuid()}" for parent in ("/var/tmp", tempfile.gettempdir())]
    chosen = os.environ.get("SETTLED_CACHE")
    problems = []
    for folder in [Path(chosen).expanduser().absolute()] if chosen else filter(Path.is_absolute, [home, *shared]):
        problem = _unfit(folder)
        if not problem:
            return folder
        problems.append(f"{folder} {problem}")
    raise UnavailableError(f"no folder can hold the binary: {'; '.join(problems)}. Set SETTLED_CACHE to one that can")


def _unfit(folder: Path) -> str:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
        if {status.st_uid, folder.lstat().st_uid} != {os.geteuid()} or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
            return "can be written by other users"
        if os.statvfs(folder).f_flag & getattr(os, "ST_NOEXEC", 0):
            return "is mounted noexec"
    except OSError as error:
        return f"cannot be made ({error.strerror})"
    return "" if os.access(folder, os.W_OK) else "is read-only"


def _unpack(target: Path, file: str, offset: int, size: int, sha256: str) -> None:
    """Unpack one binary. Those of one architecture share a stream, since they share most of their code."""
    try:
        with lzma.open(ROOT / "prebuilt" / file) as stream:
            stream.seek(offset)
            content = stream.read(size)
    except (lzma.LZMAError, EOFError):
        content = b""
    if hashlib.sha256(content).hexdigest() != sha256:
        raise UnavailableError(f"prebuilt/{file} is damaged; install the collection again")
    target.write_bytes(content)


def _source_digest(platform: str) -> str:
    digest = hashlib.sha256(" ".join([platform, *BUILD]).encode())
    # Go can embed a file of any name.
    sources = [path for folder in ("modules", "module_utils") for path in (ROOT / folder).rglob("*") if path.is_file()]
    for path in [ROOT / "go.mod", ROOT / "go.sum", *sorted(sources)]:
        digest.update(str(path.relative_to(ROOT)).encode() + b"\0" + path.read_bytes())
    return digest.hexdigest()


def _build(target: Path, platform: str) -> None:
    if not shutil.which("go"):
        raise UnavailableError(
            f"this copy of settled.k8s has no binary for {platform}, and Go is not on the PATH to build one. "
            "Install a release of the collection, which has binaries; or install Go 1.26 or later on the controller; "
            "or set SETTLED_BINARY to a binary from the release's bundle"
        )
    Display().display(f"settled.k8s: building its binary for {platform} with Go. This happens once, and takes a few minutes.")
    system, architecture = platform.split("-", 1)
    environment = {**os.environ, "CGO_ENABLED": "0", "GOOS": system, "GOARCH": architecture, "GOWORK": "off"}
    command = [*BUILD, "-o", str(target), "./modules"]
    done = subprocess.run(command, cwd=ROOT, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if done.returncode:
        raise UnavailableError(f"building the binary for {platform} failed: {done.stderr.strip()[-2000:]}")
