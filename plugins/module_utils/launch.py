"""Starts the binary for an async task, which Ansible can run only through a Python module."""

from __future__ import annotations

import json
import os
import tempfile
from typing import Any

from ansible.module_utils import basic

# The action plugin names the binary in this argument.
BINARY_ARGUMENT = "_ansible_settled_binary"


def launch(module: str, argument_spec: dict[str, Any]) -> None:
    """Become the binary, which checks the arguments itself.

    Without the action plugin, as under ansible-lint, only check them against argument_spec.
    """
    arguments = basic._load_params()  # pylint: disable=protected-access
    binary = arguments.get(BINARY_ARGUMENT)
    if not binary:
        checked = basic.AnsibleModule(argument_spec=argument_spec, supports_check_mode=True)
        checked.fail_json(msg=f"{module} runs only as settled.k8s.{module}, through its action plugin")
    with tempfile.TemporaryFile("w+") as file:
        json.dump(arguments, file)
        file.flush()
        file.seek(0)
        os.dup2(file.fileno(), 0)
        os.execv(binary, [binary, module, "-"])
