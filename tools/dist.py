"""Packs the collection with its binaries, the same bytes every time.

Usage: dist.py OUTPUT_FOLDER BINARY...   where each binary is named settled-OS-ARCH
SETTLED_REPOSITORY is the web address of the repository. Without it, that of the git remote is taken.
"""

from __future__ import annotations

import gzip
import hashlib
import io
import json
import lzma
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import repository

ROOT = Path(__file__).resolve().parents[1]
# Packing takes a minute, so its results are kept under the digest of what went in.
PACKED = ROOT / ".build" / "packed"
# The pages that Galaxy shows.
PAGE = re.compile(r"(roles/[^/]+/)?README\.md|(CHANGELOG|CONTRIBUTING|SECURITY)\.md|docs/[^/]+\.md")
# Nothing else is packed, since a working tree may hold credentials. galaxy.yml's build_ignore then takes out the tests.
SOURCES = (
    "CHANGELOG.md",
    "CONTRIBUTING.md",
    "LICENSE",
    "README.md",
    "SECURITY.md",
    "galaxy.yml",
    "go.mod",
    "go.sum",
    "docs/*.md",
    "examples/Containerfile",
    "examples/demo/demo.yml",
    "examples/demo/templates/*.j2",
    "examples/execution-environment.yml",
    "examples/installation-status.yaml",
    "examples/rancher-upgrade.yml",
    "meta/ee-requirements.txt",
    "meta/execution-environment.yml",
    "meta/runtime.yml",
    "module_utils/**/*.go",
    "module_utils/judge/kinds/rules/*.yaml",
    "modules/**/*.go",
    "modules/*/examples.yml",
    "plugins/*/*.py",
    "roles/*/*/main.yml",
    "roles/*/README.md",
    "roles/*/meta/argument_specs.yml",
    "roles/*/tasks/*.yml",
)
NO_REPOSITORY = "dist: Galaxy will refuse this archive, as it names no repository: pass REPOSITORY=URL to make\n"

Files = dict[str, bytes | None]  # None for a folder


def sha256(content: bytes) -> str:
    """Return the digest in hex."""
    return hashlib.sha256(content).hexdigest()


def pack(architecture: str, content: bytes) -> bytes:
    """Compress the binaries of one architecture. The dictionary spans a binary, so the second costs little."""
    kept = PACKED / f"{architecture}-{sha256(content)}.xz"
    if not kept.exists():
        branches = [{"id": lzma.FILTER_X86}] if architecture == "amd64" else []
        filters = [*branches, {"id": lzma.FILTER_LZMA2, "preset": 9, "dict_size": 48 << 20}]
        PACKED.mkdir(parents=True, exist_ok=True)
        kept.with_suffix(".partial").write_bytes(lzma.compress(content, filters=filters))
        kept.with_suffix(".partial").replace(kept)
    return kept.read_bytes()


def prebuilt(binaries: list[Path]) -> Files:
    """Return the files that plugins/plugin_utils/binary.py unpacks."""
    streams: dict[str, bytes] = {}
    index = {}
    # Linux comes first in each stream, and so is the quickest to unpack.
    for path in sorted(binaries, key=lambda path: path.name, reverse=True):
        platform, content = path.name.removeprefix("settled-"), path.read_bytes()
        architecture = platform.split("-")[1]
        before = streams.get(architecture, b"")
        index[platform] = {"file": f"{architecture}.xz", "offset": len(before), "size": len(content), "sha256": sha256(content)}
        streams[architecture] = before + content
    with ThreadPoolExecutor() as pool:
        packed = dict(zip(streams, pool.map(pack, streams, streams.values()), strict=True))
    files: Files = {f"prebuilt/{architecture}.xz": content for architecture, content in packed.items()}
    return {**files, "prebuilt": None, "prebuilt/index.json": json.dumps(index, indent=1, sort_keys=True).encode()}


def copy_sources(folder: Path) -> None:
    """Copy the files that belong to the collection. A hidden file or a link never does."""
    for pattern in SOURCES:
        for path in ROOT.glob(pattern):
            name = path.relative_to(ROOT)
            if path.resolve() == path and not any(part.startswith(".") for part in name.parts):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, folder / name)


def collection() -> tuple[str, Files]:
    """Return the name and the files of the archive that ansible-galaxy builds."""
    with tempfile.TemporaryDirectory() as sources, tempfile.TemporaryDirectory() as folder:
        copy_sources(Path(sources))
        command = ["ansible-galaxy", "collection", "build", "--output-path", folder, sources]
        built = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
        if built.returncode:
            sys.exit(built.stderr)
        (path,) = Path(folder).iterdir()
        with tarfile.open(path) as archive:
            opened = {member.name: archive.extractfile(member) for member in archive}
            return path.name, {name: file.read() if file else None for name, file in opened.items()}


def published_at(url: str, files: Files) -> Files:
    """Return the files with the repository's address in the manifest, where Galaxy reads it, and in the links."""
    manifest = json.loads(files["MANIFEST.json"] or "")
    manifest["collection_info"]["repository"] = url
    pages = {name: data.decode() for name, data in files.items() if data and PAGE.fullmatch(name)}
    linked = {name: repository.with_absolute_links(page, name, url).encode() for name, page in pages.items()}
    return {**files, **linked, "MANIFEST.json": json.dumps(manifest).encode()}


def listed(files: Files) -> Files:
    """Return the files with a FILES.json and a MANIFEST.json that cover them all."""
    manifest = json.loads(files["MANIFEST.json"] or "")
    content = {name: data for name, data in sorted(files.items()) if name not in ("FILES.json", "MANIFEST.json")}
    entries = [
        {"name": name, "ftype": "dir", "chksum_type": None, "chksum_sha256": None, "format": 1}
        if data is None
        else {"name": name, "ftype": "file", "chksum_type": "sha256", "chksum_sha256": sha256(data), "format": 1}
        for name, data in {".": None, **content}.items()
    ]
    listing = json.dumps({"files": entries, "format": 1}, indent=1).encode()
    manifest["file_manifest_file"]["chksum_sha256"] = sha256(listing)
    return {"MANIFEST.json": json.dumps(manifest, indent=1).encode(), "FILES.json": listing, **content}


def write(path: Path, files: Files) -> None:
    """Write an archive that has no times and no owners."""
    with path.open("wb") as raw, gzip.GzipFile("", "wb", fileobj=raw, mtime=0) as packed, tarfile.open(fileobj=packed, mode="w") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            if data is None:
                member.type, member.mode = tarfile.DIRTYPE, 0o755
            member.size = len(data or b"")
            archive.addfile(member, io.BytesIO(data or b""))


def main(output: str, *binaries: str) -> None:
    """Write the archive into the output folder."""
    url = repository.given() or repository.remote(ROOT)
    name, files = collection()
    if url:
        files = published_at(url, files)
    else:
        sys.stderr.write(NO_REPOSITORY)
    Path(output).mkdir(parents=True, exist_ok=True)
    path = Path(output) / name
    write(path, listed({**files, **prebuilt([Path(binary) for binary in binaries])}))
    sys.stdout.write(f"{path}: {path.stat().st_size} bytes, repository {url or 'none'}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
