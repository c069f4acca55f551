"""Masks a release's values in an error, for the roles. Helm's own errors never pass through the binary."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any
from urllib.parse import quote, quote_plus

import yaml  # type: ignore[import-untyped]

from ansible_collections.settled.k8s.plugins.plugin_utils.values import plain

DOCUMENTATION = """
name: mask_values
short_description: Mask a release's values in an error
description: Used by the roles of this collection. Keys, line numbers and common words stay readable.
options:
  _input:
    description: The error.
    type: str
    required: true
  sources:
    description: Dicts of values, and texts of values files, which need not be valid YAML.
    type: list
    required: true
  public:
    description: Names that stay readable.
    type: list
"""

MASK = "********"
SHORTEST = 4
DISTINCTIVE = 8
SECRET_KEY = re.compile(r"pass|pwd|secret|token|key|cred|auth|private|salt", re.IGNORECASE)
NAMING_KEY = re.compile(r"^existing(?!.*password$)|(name|enabled|type)$", re.IGNORECASE)
COMMON_WORD = re.compile(r"[A-Za-z]{1,10}|.{1,5}")
VOCABULARY = {"password", "secret", "token", "true", "false", "null", "none", "string", "value", "values"}
# Where an error holds a value, or a piece of one, even if it is a chart's default or comes from a URL.
QUOTATIONS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(://)[^/\s\"]+(@)",
        r"((?:unknown anchor|undefined alias|for the tag|tag handle) ').*(')",
        r"((?:invalid|unsupported) map key).*()",
        r"(cannot (?:unmarshal|decode) !!\w+ `).*(`)",
        r"(key (?:map )?\").*(\" has no value)",
        r"(failed parsing --set-json data:? |error parsing index: ).*()",
        r"(at '/[^']*(?:pass|secret|token|key|cred)[^']*': ').*?(' (?:does not|is not))",
    )
]


def private_values(value: Any, *, sensitive: bool = False) -> Iterator[str]:
    """Yield the values that must not show. sensitive is set below a secret-like key."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            name = str(value.get("name", key) if key == "value" else key)
            secret = sensitive or bool(SECRET_KEY.search(name))
            yield from private_values(item, sensitive=secret and not NAMING_KEY.search(name))
    elif isinstance(value, list):
        for item in value:
            yield from private_values(item, sensitive=sensitive)
    elif isinstance(value, str):
        if sensitive or not COMMON_WORD.fullmatch(value):
            yield value
            yield from value.splitlines()
    elif sensitive and isinstance(value, (int, float)) and not isinstance(value, bool):
        yield str(value)
        # Helm reads a number as a float, and prints 1.2345678e+07.
        yield re.sub(r"\.?0*e", "e", f"{value:.15e}")


def read(document: str) -> Any:
    """Return the values of a file. Of one that is not YAML, each line is taken for a key and its value."""
    try:
        return plain(list(yaml.safe_load_all(document)))
    except (yaml.YAMLError, ValueError):
        lines = (re.match(r"[\s-]*(?:([\w.-]+):(?:\s+|$))?(.*)", line) for line in document.splitlines())
        return [{line[1] or "": [line[2], line[2].strip("\"'*&!{}[] ")]} for line in lines if line]


def spellings(value: str) -> set[str]:
    """Return value as Go, JSON, Python, URLs and base64 write it."""
    forms = {value, value.replace("'", "\\'"), repr(value)[1:-1]}
    for _ in range(2):  # an error quotes a patch that quotes the value
        forms |= {json.dumps(form, ensure_ascii=escape)[1:-1] for form in forms for escape in (True, False)}
        forms |= {re.sub(r"[<>&]", lambda sign: f"\\u{ord(sign[0]):04x}", form) for form in forms}
    data = value.encode(errors="replace")
    return forms | {quote(data, safe=""), quote_plus(data), base64.b64encode(data).decode()}


def mask_values(message: Any, sources: Any, public: Any = ()) -> str:
    """Return message with the values of sources masked."""
    text, names = str(message), [str(name) for name in public]
    documents = [read(source) if isinstance(source, str) else source for source in plain(sources)]
    values = {value.strip() for value in private_values(documents)}
    forms = {
        form
        for value in values
        if len(value) >= SHORTEST and value.lower() not in VOCABULARY and value not in names
        for form in spellings(value)
        if form in text
    }
    for form in sorted(forms, key=len, reverse=True):
        alone = rf"(?<![A-Za-z]){re.escape(form)}(?![A-Za-z])"
        text = text.replace(form, MASK) if len(form) >= DISTINCTIVE else re.sub(alone, MASK, text)
    for quotation in QUOTATIONS:
        text = quotation.sub(rf"\1{MASK}\2", text)
    return text


class FilterModule:
    """The filter, as Ansible loads it."""

    def filters(self) -> dict[str, Callable[..., str]]:
        """Name the filter."""
        return {"mask_values": mask_values}
