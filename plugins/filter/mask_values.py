"""Masks a release's values in an error, for the roles. Helm's own errors never pass through the binary."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ansible_collections.settled.k8s.plugins.plugin_utils.helper import ask

DOCUMENTATION = """
name: mask_values
short_description: Mask a release's values in an error
description: Used by the roles of this collection. The binary does the masking, and without it the error is withheld.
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


def mask_values(message: Any, sources: Any, public: Any = ()) -> str:
    """Return message with the secrets among sources masked."""
    answer = ask("_mask_values", text=str(message), sources=sources, public=[str(name) for name in public])
    if "error" in answer:
        return f"the error is not shown, because it could not be masked: {answer['error']}"
    return str(answer["text"])


class FilterModule:
    """The filter, as Ansible loads it."""

    def filters(self) -> dict[str, Callable[..., str]]:
        """Name the filter."""
        return {"mask_values": mask_values}
