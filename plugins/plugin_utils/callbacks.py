"""Shapes what callbacks make of a failure: all of it for programs, and little on the console beyond the report.

ansible-core has no public way to do either. Both are cosmetic, change no result, and do nothing on a core that lacks
what they build on.
"""

from __future__ import annotations

from collections.abc import Mapping, MutableMapping
from typing import Any

from ansible.plugins.callback import CallbackBase

# Only a result of this collection has all of these.
OWN_KEYS = {"report", "commands", "reason", "timed_out"}
# A callback shows these by itself, perhaps after it has cleaned the result.
SHOWN_APART = ("warnings", "deprecations")

try:
    from ansible._internal._errors._captured import AnsibleActionCapturedError, CapturedErrorSummary
    from ansible.module_utils._internal._messages import Event
except ImportError:  # before ansible-core 2.19

    def as_verdict(result: dict[str, Any], why: str) -> dict[str, Any]:
        """Return the result, which callbacks take for a verdict already."""
        return result

else:

    class Verdict(AnsibleActionCapturedError):  # type: ignore[misc]
        """Fails a task and leaves no error in its result."""

        omit_exception_key = True

    def as_verdict(result: dict[str, Any], why: str) -> dict[str, Any]:
        """Keep a failure from being taken for an error in the task.

        The console would add msg once more and the task's source to the report. The junit callback would write an
        error with a missing traceback, in place of a failure with the whole result.
        """
        return {**result, "exception": CapturedErrorSummary(event=Event(msg=why), error_type=Verdict)}


def abridge(result: MutableMapping[str, Any]) -> None:
    """Drop the lists and dicts of a result that has a report. No action has shown that of an async task."""
    if not (result.keys() >= OWN_KEYS and result["report"]):
        return
    kept = (*SHOWN_APART, "report") if "ansible_job_id" in result else SHOWN_APART
    for key, value in list(result.items()):
        if isinstance(value, (list, Mapping)) and key not in kept and not key.startswith("_ansible_"):
            del result[key]


def abridge_on_console() -> None:
    """Extend the step in which a callback prepares its own copy of a result for display, as Ansible does for debug.

    An action cannot do this: what it returns is both what is registered and what is printed. With -v, all is printed.
    """
    clean = getattr(CallbackBase, "_clean_results", None)
    if clean is None:
        return

    def clean_and_abridge(callback: Any, result: MutableMapping[str, Any], *args: Any, **kwargs: Any) -> None:
        clean(callback, result, *args, **kwargs)
        if getattr(callback, "CALLBACK_TYPE", None) == "stdout" and not callback._display.verbosity:
            abridge(result)

    CallbackBase._clean_results = clean_and_abridge  # pylint: disable=protected-access
