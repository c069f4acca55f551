"""Shows progress and a failure's report on the console."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ansible import constants
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.utils.display import Display

display = Display()


def say(host: str, lines: Iterable[str], color: str | None = None) -> None:
    """Show lines in one piece, so that other hosts' stay out of them, and without what a terminal would act on.

    Where a program reads standard output as JSON, they go to standard error.
    """
    text = "\n".join("".join(c for c in line if c.isprintable()) for line in lines)
    display.display(f"[{host}] {text}", color=color, stderr="json" in str(constants.DEFAULT_STDOUT_CALLBACK))


def wants_progress(arguments: Mapping[str, Any], variables: Mapping[str, str]) -> bool:
    """Return the option progress, as the binary reads it."""
    given = (arguments.get("progress"), variables.get("SETTLED_PROGRESS"), True)
    return bool(boolean(next(str(value) for value in given if value not in (None, "")), strict=False))


def summed_up(result: dict[str, Any], why: str) -> dict[str, Any]:
    """Give a failure a short error. From ansible-core 2.19, msg is otherwise printed once more, even under no_log."""
    try:
        from ansible.module_utils._internal._messages import ErrorSummary, Event  # pylint: disable=import-outside-toplevel
    except ImportError:
        return result
    return {**result, "exception": ErrorSummary(event=Event(msg=why))}


def hidden(result: dict[str, Any]) -> dict[str, Any]:
    """Return a failed result for a task with no_log."""
    return summed_up(result, "no_log hides why.")


def present(task: Any, result: dict[str, Any], task_vars: Mapping[str, Any], *, shown: bool) -> dict[str, Any]:
    """Show a failure's report, unless it would only repeat msg."""
    if not shown or len(result["report"]) < 2:
        return result
    say(task_vars.get("inventory_hostname", "localhost"), result["report"], constants.COLOR_ERROR)
    return summed_up(result, f"{result['reason']}, as reported above.")
