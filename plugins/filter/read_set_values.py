"""Finds what must be masked in the set_values of kubernetes.core.helm, for the role helm_upgrade."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from ansible_collections.settled.k8s.plugins.plugin_utils.values import plain

DOCUMENTATION = """
name: read_set_values
short_description: Find the values and the files in Helm's set_values
description: Used by the roles of this collection. Gives C(private), for C(mask_values), and C(files), the paths.
options:
  _input:
    description: The option set_values of kubernetes.core.helm.
    type: list
    required: true
"""

NEXT_ASSIGNMENT = re.compile(r"(?<!\\),(?=[^=,\s]+=)")
# kubernetes.core splits its command as a shell would, and Helm splits lists. An error can quote any piece.
SEPARATORS = re.compile(r"""[\s,='"{}\[\]\\]+""")


def assignments(text: str) -> Iterator[tuple[str, str]]:
    """Yield each key and value of a=1,b=2. Text without a key may be a secret that has lost it."""
    for assignment in NEXT_ASSIGNMENT.split(text):
        key, equals, value = assignment.partition("=")
        yield (key, value) if equals else ("secret", key)


def readings(value: str) -> list[Any]:
    """Return value as it was given, and as Helm may come to see it."""
    unescaped = re.sub(r"\\(.)", r"\1", value)
    found: list[Any] = [value, unescaped, re.sub(r"""['"]""", "", unescaped), *SEPARATORS.split(value)]
    with contextlib.suppress(ValueError):
        found.append(json.loads(value))
    return found


def read_set_values(entries: Any) -> dict[str, list[Any]]:
    """Return the values of entries, each under its key, and the files from which Helm reads more."""
    private: list[Any] = []
    files: list[str] = []
    for entry in plain(entries) or []:
        # The role's validation lets through text that Ansible can read as a dict.
        given = entry if isinstance(entry, dict) else {"value": entry}
        text = str(given.get("value", ""))
        if given.get("value_type") == "file":
            files += [path for _, path in assignments(text)]
            continue
        # A comma may also be part of the first value.
        first, _, rest = text.partition("=")
        private += [{key: readings(value)} for key, value in assignments(text)]
        private.append({first: [rest]})
    return {"private": private, "files": files}


class FilterModule:
    """The filter, as Ansible loads it."""

    def filters(self) -> dict[str, Callable[..., dict[str, list[Any]]]]:
        """Name the filter."""
        return {"read_set_values": read_set_values}
