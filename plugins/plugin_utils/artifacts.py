"""Brings the evidence of a failure to the controller. The binary builds it on the host, and writes it here."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from ansible_collections.settled.k8s.plugins.plugin_utils import helper

OPTION = "artifacts_dir"
VARIABLE = "SETTLED_ARTIFACTS_DIR"
# With this, the binary writes nothing, and its result has the folder's files under FOLDER_KEY.
HAND_BACK = {"SETTLED_HAND_BACK_ARTIFACTS": "1"}
FOLDER_KEY = "artifacts_folder"


def given_directory(arguments: Mapping[str, Any], environment: Mapping[str, str]) -> str | None:
    """Return the folder for the evidence, as the user wrote it. Nothing that the host says has a part in that."""
    for given in (arguments.get(OPTION), environment.get(VARIABLE), os.environ.get(VARIABLE)):
        if given is not None and not isinstance(given, (str, int)):
            return None  # the binary refuses it
        path = "" if given is None else str(given).strip()
        if path and not path.startswith("__omit_place_holder__"):
            return path
    return None


def on_controller(path: str, basedir: str) -> str:
    """Return the absolute path. A relative one starts at the playbook."""
    return os.path.abspath(os.path.join(basedir, os.path.expanduser(os.path.expandvars(path))))


def save(result: dict[str, Any], where: str | None, host: str) -> dict[str, Any]:
    """Return the result with the path of its evidence in place of the files, or with a warning."""
    result = dict(result)
    folder = result.pop(FOLDER_KEY, None)
    result.pop("artifacts", None)
    if folder is None or where is None:
        return result
    answer = helper.ask("_save_artifacts", dir=where, host=host, folder=folder)
    if "error" in answer:
        return {**result, "warnings": [*result.get("warnings", []), f"the evidence was not saved: {answer['error']}"]}
    # A report of one line only repeats msg, and is not shown.
    if len(result.get("report", [])) > 1:
        result["report"] = [*result["report"], f"  Saved:   {answer['text']}"]
    return {**result, "artifacts": answer["text"]}
