"""Merges set_values with the other values, for the role helm_upgrade. kubernetes.core would put them on the command line."""

from __future__ import annotations

import base64
import os
import re
import shlex
from typing import Any

from ansible.module_utils.common.validation import check_type_dict
from ansible.plugins.action import ActionBase

from ansible_collections.settled.k8s.plugins.plugin_utils.helper import ask
from ansible_collections.settled.k8s.plugins.plugin_utils.values import decode, plain


def as_helm_gets_it(entry: Any, environment: dict[str, Any]) -> dict[str, str]:
    """Return an entry as kubernetes.core passes it on: it splits its command as a shell would, and expands variables."""
    given = check_type_dict(entry)
    text, kind = str(given.get("value", "")), given.get("value_type") or "raw"
    if kind != "file":
        (text,) = shlex.split(text if kind == "raw" else f"'{text}'")
        text = re.sub(r"\$(\w+)|\$\{([^}]*)\}", lambda use: str(environment.get(use[1] or use[2], use[0])), text)
    return {"value": text, "value_type": kind}


class ActionModule(ActionBase):  # type: ignore[misc]
    """Returns the text of one values file and the options that go with it, or else an error. It needs no_log."""

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        """Run the task."""
        super().run(tmp, task_vars)
        arguments = plain(self._task.args)
        environment: dict[str, Any] = {}
        self._compute_environment_string(environment)
        if self._connection.transport == "local" and not self._connection.become:
            environment = {**os.environ, **environment}
        entries = []
        for number, entry in enumerate(arguments["set_values"], 1):
            try:
                entries.append(as_helm_gets_it(entry, environment))
            except (TypeError, ValueError):
                return {"changed": False, "error": f"entry {number} has a space or an open quote; quote it as for a shell"}
        paths = arguments["values_files"] or []
        try:
            files = [
                {"path": path, "text": self._read(path, task_vars)} for path in (paths.split(",") if isinstance(paths, str) else paths)
            ]
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        values = check_type_dict(arguments["release_values"] or {})
        return {"changed": False, **ask("_merge_values", files=files, values=values, set_values=entries)}

    def _read(self, path: str, task_vars: dict[str, Any] | None) -> str | None:
        result = self._execute_module(module_name="ansible.builtin.slurp", module_args={"src": path}, task_vars=task_vars)
        return decode(base64.b64decode(result["content"])) if "content" in result else None
