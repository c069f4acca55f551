"""Finds out which objects of a definition a write will change, and which it must wait for before it goes on."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ansible_collections.settled.k8s.plugins.plugin_utils import order, written
from ansible_collections.settled.k8s.plugins.plugin_utils.order import Step
from ansible_collections.settled.k8s.plugins.plugin_utils.writer import Writer


@dataclass
class Plan:
    """The steps of a write. Without any, the module gets the task's arguments as they are."""

    steps: list[Step] = field(default_factory=list)
    # The result of a dry run, and its entries. That of the first few objects stands, since it shows them to be so already.
    rehearsal: dict[str, Any] = field(default_factory=dict)
    rehearsed: list[written.Entry] = field(default_factory=list)
    done: int = 0
    # Whether later objects may need more of a workload than that it is ready: its webhook, or the CRDs that it installs.
    needs_pause: bool = False

    def true_entry(self, position: int, entry: written.Entry) -> written.Entry:
        """Return the entry of a write, or that of the dry run if a server has carried that out, and left nothing to change."""
        for rehearsed in self.rehearsed[position : position + 1]:
            if rehearsed["changed"] and not entry["changed"] and written.version_of(rehearsed) == written.version_of(entry):
                return rehearsed
        return entry


def for_write(writer: Writer, *, has_condition: bool) -> Plan:
    """Plan the write of objects that are to exist. Where it may have to stop, a dry run shows whether it does."""

    def steps() -> list[Step]:
        return [Step(o, blocks=has_condition or order.is_one_of(o, order.AWAITED)) for o in writer.objects]

    if writer.at_hand():
        if not order.has_stops(steps()):
            return Plan()
        if any(order.group_of(o) in order.WITHOUT_DRY_RUN for o in writer.objects):
            return Plan(steps(), needs_pause=True)
    rehearsal = writer.rehearse()
    entries = [] if rehearsal.get("failed") else written.entries_of(rehearsal)
    changes = [may_change(entry) for entry in entries]
    if entries and not any(changes):
        return Plan([], rehearsal, entries, done=len(entries))
    plan = Plan(steps(), needs_pause=True)
    if len(entries) != len(plan.steps) or not entries:
        return plan
    plan.rehearsal, plan.rehearsed, plan.done = rehearsal, entries, changes.index(True)
    plan.needs_pause = any("error" in entry for entry in entries) or any(order.is_one_of(o, order.INTERCEPTING) for o in writer.objects)
    for step, change in zip(plan.steps, changes, strict=True):
        step.changes = change
    return plan


def may_change(entry: written.Entry) -> bool:
    """Read an entry of a dry run. An object that is to be patched and does not exist may come of an earlier one."""
    filtered = "msg" in entry
    return bool(entry["changed"] or "error" in entry or not (entry["result"] or filtered))


def for_deletion(writer: Writer, existing: Callable[[list[dict[str, Any]]], list[dict[str, Any]] | None]) -> Plan:
    """Plan a deletion by what exists. A dry run is not worth the risk of a server that carries it out."""
    steps = [Step(o, blocks=True) for o in writer.objects]
    if len(steps) < 2 or not all(o["metadata"].get("name") for o in writer.objects):
        return Plan(steps)
    found = existing(writer.objects)
    if found is None:
        return Plan(steps)
    names = {metadata["name"] for metadata in found}
    finalized = {metadata["name"] for metadata in found if metadata.get("finalizers")}
    options = writer.arguments.get("delete_options")
    foreground = isinstance(options, dict) and options.get("propagationPolicy") == "Foreground"
    for step in steps:
        name = str(step.definition["metadata"]["name"])
        step.changes = name in names
        step.blocks = step.changes and (foreground or name in finalized or order.is_one_of(step.definition, order.LINGERING))
    return Plan(steps)
