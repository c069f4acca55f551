"""Decides where the write of a definition must stop for a wait.

With wait, kubernetes.core writes an object only once the one before it is ready, or gone. Definitions rely on that: a
webhook comes before what it admits, a custom resource is deleted before its operator, and a Service is switched over
after a rollout. Each stop costs a run of the module, so there is one only where kubernetes.core would have had to wait.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

# The kinds that kubernetes.core waits for without a wait_condition. It takes plurals and short names too.
AWAITED = {"deployment", "deploy", "daemonset", "ds", "statefulset", "sts", "pod", "po", "clusteroperator", "co"}
DEFINITIONS = {"customresourcedefinition", "crd"}
# The kinds whose deletion takes time although they have no finalizer.
LINGERING = {"pod", "po", "namespace", "ns", "project", *DEFINITIONS}
# The kinds that put a workload in the way of later writes.
INTERCEPTING = {"validatingwebhookconfiguration", "mutatingwebhookconfiguration", "apiservice"}
# Servers of these groups are known to carry out some dry runs.
WITHOUT_DRY_RUN = {"image.openshift.io", "project.openshift.io"}


@dataclass
class Step:
    """The write of one object."""

    definition: dict[str, Any]
    # Whether it may change the cluster, and whether every later write must wait for it.
    changes: bool = True
    blocks: bool = False

    def rolls_out(self) -> bool:
        """Report whether the write may start pods."""
        return self.changes and is_one_of(self.definition, AWAITED)

    def holds_back(self, later: Step) -> bool:
        """Report whether later may be written only once this has been waited for."""
        spec = self.definition.get("spec")
        defines = is_one_of(self.definition, DEFINITIONS) and isinstance(spec, dict) and spec.get("group") == group_of(later.definition)
        return (self.blocks or defines) and (self.changes or later.changes)


def is_one_of(definition: dict[str, Any], kinds: set[str]) -> bool:
    """Report whether the object is of one of the kinds."""
    kind = str(definition["kind"]).lower()
    return kind in kinds or kind.removesuffix("s") in kinds


def group_of(definition: dict[str, Any]) -> str:
    """Return the object's API group."""
    return str(definition["apiVersion"]).rpartition("/")[0]


def batches(steps: list[Step], start: int = 0) -> Iterator[tuple[list[int], range]]:
    """Yield the steps to wait for, and then the steps to write, until all from start on are written."""
    awaited: list[int] = []
    pending = list(range(start))
    for i in range(start, len(steps)):
        holding = [earlier for earlier in pending if steps[earlier].holds_back(steps[i])]
        if holding:
            if i > start:
                yield awaited, range(start, i)
            awaited, start = holding, i
            pending = [earlier for earlier in pending if earlier not in holding]
        if steps[i].blocks or is_one_of(steps[i].definition, DEFINITIONS):
            pending.append(i)
    if start < len(steps):
        yield awaited, range(start, len(steps))


def has_stops(steps: list[Step]) -> bool:
    """Report whether the steps cannot all be written at once."""
    return any(awaited for awaited, _ in batches(steps))
