"""Shows progress and a failure's report on the console."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import ansible.template
from ansible import constants
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.utils.display import Display

display = Display()


def say(host: str, lines: Iterable[str], color: str | None = None) -> None:
    """Show lines in one piece, so that other hosts' stay out of them, and without what a terminal would act on.

    Where a program reads standard output as JSON, they go to standard error.
    """
    text = "\n".join("".join(c for c in line if c.isprintable()) for line in lines)
    how = {"color": color, "stderr": "json" in str(constants.DEFAULT_STDOUT_CALLBACK)}
    # Display hands a worker's text to the main process. AWX's runner wraps it in marks on the worker's own output,
    # for which ansible-core 2.19 and later warn. So take Display's step here.
    queue = getattr(display, "_final_q", None)
    if queue and hasattr(ansible.template, "trust_as_template"):
        queue.send_display("display", f"[{host}] {text}", **how)
    else:
        display.display(f"[{host}] {text}", **how)


def wants_progress(arguments: Mapping[str, Any], variables: Mapping[str, str]) -> bool:
    """Return the option progress, as the binary reads it."""
    given = (arguments.get("progress"), variables.get("SETTLED_PROGRESS"), True)
    return bool(boolean(next(str(value) for value in given if value not in (None, "")), strict=False))


def may_be_overruled(task: Any) -> bool:
    """Report whether failed_when or another try may yet make a success of a failure."""
    return bool(task.failed_when or task.until or task.retries)


def show_report(task: Any, host: str, report: list[str]) -> None:
    """Show a failure's report. Ansible has yet to weigh the result."""
    say(host, report, constants.COLOR_WARN if may_be_overruled(task) else constants.COLOR_ERROR)
