"""Turns the values of a playbook into plain ones."""

from __future__ import annotations

import datetime
import json
import math
from collections.abc import Mapping, Sequence, Set
from typing import Any


def plain(value: Any) -> Any:
    """Return value as JSON can hold it. Inline vault values and YAML dates become text."""
    if value is None or isinstance(value, (bool, int)) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, bytes):
        return decode(value)
    if isinstance(value, datetime.date):
        return value.isoformat()
    # A vault value of ansible-core 2.16 is a sequence of characters.
    if isinstance(value, (Sequence, Set)) and not hasattr(value, "casefold"):
        return [plain(item) for item in value]
    return str(value)


def decode(data: bytes) -> str:
    """Return the text of a file as an editor saved it."""
    return data.decode(json.detect_encoding(data), "replace")
