"""Reads and completes the results of kubernetes.core.k8s. Such a result has an entry for each object."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ansible.module_utils.common.parameters import remove_values

ENTRY_KEYS = ("changed", "result", "method", "diff", "duration", "error", "msg")
# What the wait needs to know of an object's metadata.
IDENTITY = ("name", "namespace", "uid", "generation", "resourceVersion")
# kubernetes.core masks the values of these options, and of these keys of a kubeconfig, anywhere in its result.
SECRET_OPTIONS = {"api_key", "password", "proxy_basic_auth", "basic_auth"}
SECRET_KEYS = {
    "token",
    "secret",
    "access-token",
    "refresh-token",
    "client-key-data",
    "client-certificate-data",
    "certificate-authority-data",
}

Entry = dict[str, Any]


def entries_of(result: Mapping[str, Any]) -> list[Entry]:
    """Return the entries of a result that has not failed."""
    inner = result.get("result")
    if "method" not in result and isinstance(inner, Mapping) and "results" in inner:
        return [dict(entry) for entry in inner["results"]]
    return [{key: result[key] for key in ENTRY_KEYS if key in result}]


def beside_entries(result: Mapping[str, Any]) -> dict[str, Any]:
    """Return the keys that Ansible has added to a result."""
    return {key: value for key, value in result.items() if key not in ENTRY_KEYS}


def shaped(entries: list[Entry], total: int) -> dict[str, Any]:
    """Return the entries as kubernetes.core returns them for a definition of total objects."""
    if total == 1 and entries:
        return dict(entries[0])
    return {"changed": any(entry["changed"] for entry in entries), "result": {"results": entries}}


def stub(o: Mapping[str, Any]) -> dict[str, Any]:
    """Return what identifies an object. The binary reads the rest from the cluster, so no data travels to it."""
    metadata = {key: value for key, value in o["metadata"].items() if key in (*IDENTITY, "labels")}
    spec = o.get("spec")
    lifetime = {key: spec[key] for key in ("ttlSecondsAfterFinished",) if isinstance(spec, Mapping) and key in spec}
    return {"apiVersion": o["apiVersion"], "kind": o["kind"], "metadata": metadata, "spec": lifetime}


def stubs_of(entry: Entry, definition: Mapping[str, Any] | None) -> list[dict[str, Any]]:
    """Return the objects that an entry has written or deleted. One of a deletion by label may have no name.

    A deletion is answered with the object while that lingers, and otherwise with a Status, which lacks the namespace and the
    version. OpenShift's Status for a Project names nothing, and comes while the Project still lingers.
    """
    if "error" in entry or "method" not in entry:
        return []
    stubs = []
    for answer in entry["result"] if isinstance(entry["result"], list) else [entry["result"]]:
        if entry["method"] == "delete" and answer.get("kind") == "Status" and definition:
            given, details = definition["metadata"], answer.get("details") or {}
            names = {"name": details.get("name", given.get("name")), "namespace": given.get("namespace"), "uid": details.get("uid")}
            stubs.append(stub({**definition, "metadata": {key: value for key, value in names.items() if value}}))
        elif answer.get("metadata", {}).get("name"):
            stubs.append(stub(answer))
    return stubs


def version_of(entry: Entry) -> tuple[Any, Any]:
    """Return the UID and the resource version of the object that an entry has written."""
    metadata = entry["result"].get("metadata", {})
    return metadata.get("uid"), metadata.get("resourceVersion")


def bring_up_to_date(entries: list[Entry], objects: Iterable[Mapping[str, Any]], arguments: Mapping[str, Any]) -> None:
    """Put in each entry its object as it is now. That is never another object of its name, nor an older version."""
    found = {(o["metadata"].get("uid"), o["metadata"]["name"]): o for o in objects}
    secrets = set(secrets_in({name: arguments.get(name) for name in (*SECRET_OPTIONS, "proxy_headers", "kubeconfig")}))
    for entry in entries:
        written = entry["result"].get("metadata", {})
        now = found.get((written.get("uid"), written.get("name")))
        versions = [str(metadata.get("resourceVersion")) for metadata in (written, now["metadata"] if now else written)]
        if now and (int(versions[0]) < int(versions[1]) if "".join(versions).isdecimal() else versions[0] != versions[1]):
            entry["result"] = remove_values(now, secrets) if secrets else now


def secrets_in(value: Any, key: str = "") -> Iterator[str]:
    """Yield the credentials among connection options."""
    if isinstance(value, Mapping):
        for inner, item in value.items():
            yield from secrets_in(item, inner)
    elif isinstance(value, list):
        for item in value:
            yield from secrets_in(item)
    elif value and (key in SECRET_OPTIONS or key in SECRET_KEYS):
        yield str(value)


def steps_of(path: str) -> list[str]:
    """Split a path of hidden_fields, such as metadata.annotations[example.test/key]."""
    return [bracketed or plain for bracketed, plain in re.findall(r"\[([^\]]*)\]|([^.\[\]]+)", path)]


def split_hidden(paths: list[str]) -> tuple[list[str], list[list[str]]]:
    """Return the hidden_fields that can be hidden at once, and those that identify an object, which must wait."""
    needed = [["kind"], ["apiVersion"], ["metadata"], *(["metadata", key] for key in IDENTITY)]
    early = [path for path in paths if steps_of(path) not in needed]
    late = [steps_of(path) for path in paths if path not in early]
    # An annotation may repeat a Secret's data.
    return [*early, *(["metadata.annotations"] if ["metadata"] in late else [])], late


def hide(entry: Entry, paths: list[list[str]]) -> None:
    """Take what split_hidden has kept out of an entry's object and diff."""
    for o in (entry["result"], *entry.get("diff", {}).values()):
        for first, *rest in paths if isinstance(o, dict) else []:
            if rest:
                o.get(first, {}).pop(rest[0], None)
            if not rest or not o.get(first):
                o.pop(first, None)
