"""Says where YAML is broken. The error of from_yaml would quote the line, which may hold a password."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import yaml  # type: ignore[import-untyped]

DOCUMENTATION = """
name: yaml_fault
short_description: Say where a text is not YAML, without quoting it
description: Used by the roles of this collection. Gives an empty string for valid YAML.
options:
  _input:
    description: The text.
    type: str
    required: true
"""


def yaml_fault(document: Any) -> str:
    """Return where document is broken, or an empty string."""
    try:
        yaml.safe_load(str(document))
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
        return f"is not YAML, at line {mark.line + 1}, column {mark.column + 1}" if mark else "is not YAML"
    return ""


class FilterModule:
    """The filter, as Ansible loads it."""

    def filters(self) -> dict[str, Callable[..., str]]:
        """Name the filter."""
        return {"yaml_fault": yaml_fault}
