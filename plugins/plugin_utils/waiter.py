"""Has rollout_status wait for the objects that kubernetes.core.k8s has written, and completes their entries."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ansible.module_utils.common.validation import check_type_list

from ansible_collections.settled.k8s.plugins.plugin_utils import written
from ansible_collections.settled.k8s.plugins.plugin_utils.values import plain

# An entry of the result, and for a deletion the definition that it answers.
Awaited = tuple[written.Entry, dict[str, Any] | None]


@dataclass
class Waiter:
    """The waits of one task."""

    rollout_status: Callable[[dict[str, Any]], dict[str, Any]]
    # The arguments for the waits, and those of the write.
    options: dict[str, Any]
    arguments: dict[str, Any]
    continue_on_error: bool

    def check(self) -> dict[str, Any]:
        """Check the options, with nothing to wait for."""
        return self.rollout_status({**self.options, "definition": {"skipped": True}, "progress": False})

    def existing(self, objects: list[dict[str, Any]]) -> list[dict[str, Any]] | None:
        """Return the metadata of those objects that exist, or None if that cannot be known."""
        asked = {"definition": {"resources": plain([written.stub(o) for o in objects])}, "state": "absent", "wait": False}
        answer = self.rollout_status({**asked, "include": ["resources"], "hidden_fields": ["data", "spec", "metadata.annotations"]})
        return [o["metadata"] for o in answer["resources"]] if "resources" in answer else None

    def between_writes(self, awaited: list[Awaited], *, pause: bool) -> dict[str, Any]:
        """Wait for objects that later ones come after. What they link to may be among those, so that is left for the end."""
        options = {name: value for name, value in self.options.items() if name not in ("http", "min_endpoints")}
        if options.get("stable_for") in (None, ""):
            options["stable_for"] = 0
        answer = self.wait(awaited, {**options, "sources": False, "backends": False})
        # kubernetes.core learns of readiness up to this late, which gives a webhook or an operator the time to begin.
        if pause and not answer["failed"]:
            time.sleep(options["wait_sleep"])
        return answer

    def wait(self, awaited: list[Awaited], options: dict[str, Any]) -> dict[str, Any]:
        """Return the answer of the wait. With continue_on_error, a failure goes into the entries that it is about."""
        answer: dict[str, Any] = {"failed": False}
        entries = [entry for entry, _ in awaited]
        for entry in entries:
            if "method" in entry:
                entry.setdefault("duration", 0)
        while stubs := {i: found for i, each in enumerate(awaited) if (found := written.stubs_of(*each))}:
            answer = self._ask([o for found in stubs.values() for o in found], options)
            if options["state"] != "absent":
                written.bring_up_to_date(entries, answer.get("resources") or [], self.arguments)
            about = {(target["kind"], target["namespace"], target["name"]): target for target in answer["targets"]}
            targets = {i: [about[key] for key in map(key_of, found) if key in about] for i, found in stubs.items()}
            for i, own in targets.items():
                entries[i]["duration"] += int(max((target["elapsed"] for target in own), default=answer["elapsed"]))
            if not (answer["failed"] and self.continue_on_error):
                break
            answer["failed"] = False
            blamed = ("failed", "progressing") if answer["timed_out"] else ("failed",)
            causes = {i: target for i, own in targets.items() for target in own if target["state"] in blamed}
            for i, cause in (causes or dict.fromkeys(stubs, answer)).items():
                entries[i]["error"] = {"msg": cause["msg"], "reason": cause["reason"]}
            # One failure ends a wait early, so the others are waited for again.
            if answer["timed_out"]:
                break
        return {key: value for key, value in answer.items() if key not in ("changed", "resources", "api_found")}

    def _ask(self, stubs: list[dict[str, Any]], options: dict[str, Any]) -> dict[str, Any]:
        named = {(key_of(o), o["metadata"].get("uid")): o for o in stubs if "name" in o["metadata"]}
        targets: list[dict[str, Any]] = [{"definition": {"resources": list(named.values())}}] if named else []
        for o in {key_of(o): o for o in stubs if "name" not in o["metadata"]}.values():
            selection = {"kind": o["kind"], "api_version": o["apiVersion"], "namespace": o["metadata"].get("namespace")}
            selection["label_selectors"] = self.arguments.get("label_selectors")
            targets.append({name: value for name, value in selection.items() if value})
        whole = [] if options["state"] == "absent" else ["resources", "secret_data"]
        return self.rollout_status(
            {**options, "targets": plain(targets), "include": [*check_type_list(options.get("include") or []), *whole]}
        )


def key_of(o: dict[str, Any]) -> tuple[str, str, str]:
    """Return an object's kind, namespace and name, as a target has them."""
    return o["kind"], o["metadata"].get("namespace", ""), o["metadata"].get("name", "")
