"""Asks the controller's binary to work on a release's values, for the roles."""

from __future__ import annotations

import json
import subprocess
from typing import Any

from ansible_collections.settled.k8s.plugins.plugin_utils import binary
from ansible_collections.settled.k8s.plugins.plugin_utils.values import plain


def ask(helper: str, **request: Any) -> dict[str, Any]:
    """Return the answer of one of modules/rolehelper. It has only the key error if there is none."""
    try:
        command = [str(binary.find(binary.local_platform()).path()), helper]
        done = subprocess.run(command, input=json.dumps(plain(request)).encode(), capture_output=True, check=False)
        answer = json.loads(done.stdout)
    except (binary.UnavailableError, OSError) as error:
        return {"error": str(error)}
    except ValueError:
        answer = None
    return answer if isinstance(answer, dict) and answer.keys() & {"text", "error"} else {"error": "the binary gave no answer"}
