"""The action of settled.k8s.k8s: kubernetes.core.k8s writes, and rollout_status waits for what it has written."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from ansible.module_utils.common.validation import check_type_bool, check_type_dict, check_type_int, check_type_list
from ansible.plugins.action import ActionBase

from ansible_collections.settled.k8s.plugins.action import run
from ansible_collections.settled.k8s.plugins.plugin_utils import order, plan, same_cluster, written
from ansible_collections.settled.k8s.plugins.plugin_utils.defaults import with_defaults_of
from ansible_collections.settled.k8s.plugins.plugin_utils.k8s_options import DEFAULTS, WAITING
from ansible_collections.settled.k8s.plugins.plugin_utils.values import plain
from ansible_collections.settled.k8s.plugins.plugin_utils.waiter import Awaited, Waiter
from ansible_collections.settled.k8s.plugins.plugin_utils.writer import MODULE, NoWriteError, Writer

NO_ASYNC = (
    "settled.k8s.k8s does not support async, and neither does kubernetes.core.k8s. "
    "Register this task without wait, and give its result to settled.k8s.rollout_status as definition, with async."
)
# The answer of a wait that has no object, as after the deletion of one that did not exist.
NOTHING_AWAITED = {
    "state": "ready",
    "reason": "",
    "timed_out": False,
    "elapsed": 0,
    "targets": [],
    "report": [],
    "commands": {"next": [], "undo": []},
}


def coerced(arguments: dict[str, Any], name: str, check: Callable[[Any], Any], default: Any) -> Any:
    """Return an option that this action acts on, as a Python module would get it."""
    try:
        return default if arguments.get(name) in (None, "") else check(arguments[name])
    except TypeError as error:
        raise NoWriteError(f"{name}: {error}") from error


class ActionModule(run.ActionModule):
    """Sorts the task's arguments into those for the write and those for the wait."""

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        """Run the task."""
        ActionBase.run(self, tmp, task_vars)
        try:
            return self._write_and_wait(task_vars or {})
        except NoWriteError as error:
            return error.result

    def _write_and_wait(self, task_vars: dict[str, Any]) -> dict[str, Any]:
        if self._task.async_val:
            raise NoWriteError(NO_ASYNC)
        arguments = with_defaults_of(MODULE, "settled.k8s.k8s", self._task, self._templar)
        own = {name: plain(arguments.pop(name)) for name in WAITING if name in arguments}
        if not coerced(own, "wait", check_type_bool, False) or self._task.check_mode:
            return Writer(self, arguments, task_vars).write()

        early, late = written.split_hidden([str(path) for path in coerced(arguments, "hidden_fields", check_type_list, [])])
        writer = Writer(self, {**arguments, "hidden_fields": early} if late else arguments, task_vars)
        connection = same_cluster.connection(arguments, writer.arguments)
        self._blanked = same_cluster.blanked_variables(arguments)
        waiter = Waiter(
            lambda asked: self.execute("rollout_status", {**asked, **connection, "as_written": True}, task_vars),
            {**wait_options(own, absent=arguments.get("state") == "absent"), "hidden_fields": early},
            arguments,
            coerced(arguments, "continue_on_error", check_type_bool, False),
        )
        # A bad option must show before the write. Most tasks have only wait and some seconds, which need no check.
        plain_seconds = all(name == "wait" or (name in DEFAULTS and str(value).isdecimal()) for name, value in own.items())
        if not plain_seconds and (checked := waiter.check())["failed"]:
            return self.present(checked, own, task_vars)
        return self.present(run.untrusted(Turns(writer, waiter).take(late)), own, task_vars)

    def _environment(self) -> dict[str, str]:
        return {**super()._environment(), **self._blanked}


def wait_options(own: dict[str, Any], *, absent: bool) -> dict[str, Any]:
    """Return the task's options as rollout_status takes them."""
    options = {**own, "state": "absent" if absent else "ready"}
    options["wait_sleep"] = coerced(own, "wait_sleep", check_type_int, DEFAULTS["wait_sleep"])
    if own.get("timeout") in (None, "") and own.get("wait_timeout") in (None, ""):
        options["wait_timeout"] = DEFAULTS["wait_timeout"]
    if absent or not coerced(own, "wait_condition", check_type_dict, {}).get("type"):
        options.pop("wait_condition", None)
    return options


class Turns:
    """Writes and waits in turns, and gathers the result."""

    def __init__(self, writer: Writer, waiter: Waiter) -> None:
        """Plan the turns."""
        self._writer, self._waiter = writer, waiter
        self._absent = waiter.options["state"] == "absent"
        if self._absent:
            self._plan = plan.for_deletion(writer, waiter.existing)
        else:
            self._plan = plan.for_write(writer, has_condition="wait_condition" in waiter.options)
        # One for each object that has been written, or is so already.
        self._entries = self._plan.rehearsed[: self._plan.done]
        # The result's other keys: those of the latest write and the latest wait, and all warnings.
        self._written = written.beside_entries(self._plan.rehearsal) if self._plan.done else {}
        self._waited: dict[str, Any] = {}
        self._warnings = list(self._written.get("warnings", []))

    def take(self, hidden: list[list[str]]) -> dict[str, Any]:
        """Take the turns until one fails, and return the task's result without the hidden fields."""
        if self._write_all() and self._note(self._waiter.wait(self._awaited(range(len(self._entries))), self._waiter.options)):
            self._waited = {**NOTHING_AWAITED, **self._waited}
        for entry in self._entries:
            written.hide(entry, hidden)
        if self._written.get("failed"):
            self._waited = {}
        total = max(len(self._entries), len(self._plan.steps))
        shaped = written.shaped(self._entries, total) if self._entries or self._waited else {"changed": False}
        return {**shaped, **self._written, **self._waited, **({"warnings": self._warnings} if self._warnings else {})}

    def _write_all(self) -> bool:
        steps = self._plan.steps
        if not order.has_stops(steps):
            if self._plan.done and not steps:
                return True
            self._entries = []
            return self._write(None)
        for before, batch in order.batches(steps, self._plan.done):
            pause = self._plan.needs_pause and any(steps[i].rolls_out() for i in before)
            if not self._note(self._waiter.between_writes(self._awaited(before), pause=pause)):
                verb = "deleted" if self._absent else "written"
                self._waited["msg"] += f"\nNot {verb}, since they come later: {len(steps) - batch.start} of {len(steps)} objects."
                return False
            if not self._write([steps[i].definition for i in batch]):
                return False
        return True

    def _write(self, objects: list[dict[str, Any]] | None) -> bool:
        result = self._writer.write(objects)
        self._add_warnings(result)
        if result.get("failed"):
            self._written = {key: value for key, value in result.items() if key != "changed"}
            return False
        self._written = written.beside_entries(result)
        for entry in written.entries_of(result):
            self._entries.append(self._plan.true_entry(len(self._entries), entry))
        return True

    def _awaited(self, positions: Iterable[int]) -> list[Awaited]:
        # With delete_all, one definition stands for every entry.
        steps = self._plan.steps if self._absent else []
        return [(self._entries[i], steps[min(i, len(steps) - 1)].definition if steps else None) for i in positions]

    def _note(self, answer: dict[str, Any]) -> bool:
        self._waited = answer
        self._add_warnings(answer)
        return not answer["failed"]

    def _add_warnings(self, result: dict[str, Any]) -> None:
        self._warnings.extend(warning for warning in result.get("warnings", []) if warning not in self._warnings)
