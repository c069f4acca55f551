"""Runs the binary for a task. Checking, coercion, redaction and deadlines are all the binary's."""

from __future__ import annotations

import json
import os
import subprocess
import threading
from typing import IO, Any

import ansible.template
from ansible.errors import AnsibleError
from ansible.plugins.action import ActionBase

from ansible_collections.settled.k8s.plugins.module_utils.launch import BINARY_ARGUMENT
from ansible_collections.settled.k8s.plugins.plugin_utils import artifacts, binary, callbacks, console
from ansible_collections.settled.k8s.plugins.plugin_utils.remote import Remote
from ansible_collections.settled.k8s.plugins.plugin_utils.values import decode, plain

PROGRESS_MARK = "settled: "
# Tells the binary that its commands are for another host or user than the reader's.
REMOTE_ARGUMENT = "_ansible_settled_remote"
# Tells it that its report must not say that the task has failed.
TENTATIVE_ARGUMENT = "_ansible_settled_tentative"
# For each option that names a file, the one that takes a vaulted file's content.
FILE_OPTIONS = {"kubeconfig": "kubeconfig", "kubeconfig_path": "kubeconfig_path", "src": "definition", "rules": "rules"}


def failure(reason: str, message: str) -> dict[str, Any]:
    """Return a failed result with the keys that every result has."""
    result = {"changed": False, "failed": True, "state": "failed", "timed_out": False, "elapsed": 0, "targets": []}
    report = [f"failed ({reason}): {' '.join(message.split())}"]
    return {**result, "reason": reason, "msg": message, "report": report, "commands": {"next": [], "undo": []}}


def parse(stdout: str, stderr: str) -> dict[str, Any]:
    """Return the result among the output, which a login shell or a terminal may have added to."""
    for line in reversed(stdout.split("\n")):
        if line.lstrip().startswith("{"):
            try:
                return dict(json.loads(line))
            except ValueError:
                continue
    return failure("Internal", f"the binary gave no result: {(stderr or stdout).strip()[-1000:]}")


def untrusted(result: dict[str, Any]) -> dict[str, Any]:
    """Keep text from the cluster from ever being a template. From ansible-core 2.19, no result is one."""
    if hasattr(ansible.template, "trust_as_template"):
        return result
    from ansible.utils.unsafe_proxy import wrap_var  # pylint: disable=import-outside-toplevel

    return dict(wrap_var(result))


class ActionModule(ActionBase):  # type: ignore[misc]
    """Runs the binary in place where it can, and otherwise from a cache on the host.

    An action that waits as a part of its work inherits from this, and calls execute and then present.
    """

    _supports_check_mode = True
    _supports_async = True

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        """Run the task."""
        super().run(tmp, task_vars)
        arguments = plain(self._task.args)
        result = self.execute(self._task.action.rpartition(".")[2], arguments, task_vars or {})
        return self.present(result, arguments, task_vars or {})

    def execute(self, module: str, arguments: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        """Run one of the binary's modules with plain arguments, show its progress, and return its result."""
        self._module = module
        self._host = task_vars.get("inventory_hostname", "localhost")
        local = self._connection.transport == "local"
        arguments = {**arguments, REMOTE_ARGUMENT: not self._in_place(), TENTATIVE_ARGUMENT: console.may_be_overruled(self._task)}
        given = artifacts.given_directory(arguments, self._environment())
        where = given and artifacts.on_controller(given, self._loader.get_basedir())
        if given and not self._task.async_val:
            arguments[artifacts.OPTION] = given  # the binary only checks it
        elif given and local:
            arguments[artifacts.OPTION] = where  # no action sees the result of an async task, so the binary writes
        try:
            if local:
                self._find_files(arguments)
            if self._task.async_val:
                arguments[BINARY_ARGUMENT] = Remote(self).install()
                return dict(self._execute_module(f"settled.k8s.{module}", arguments, task_vars=task_vars, wrap_async=True))
            return untrusted(artifacts.save(self._run(arguments), where, self._host))
        except binary.UnavailableError as error:
            return failure("Internal", str(error))
        finally:
            if not self._task.async_val:
                self._remove_tmp_path(self._connection._shell.tmpdir)

    def present(self, result: dict[str, Any], arguments: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        """Return what the task is to return, and show the report of a failure. Call it last, with any keys added to the result."""
        if not result.get("failed") or "report" not in result:
            return result
        # From ansible-core 2.19, the msg of an error is printed even under no_log.
        if self._hidden():
            return callbacks.as_verdict(result, "no_log hides why.")
        # An error, such as a wrong argument, has a report that only repeats msg.
        if len(result["report"]) < 2:
            return result
        variables = {**(os.environ if self._in_place() else {}), **self._environment()}
        if console.wants_progress(arguments, variables):
            console.show_report(self._task, task_vars.get("inventory_hostname", "localhost"), result["report"])
        return callbacks.as_verdict(result, result["msg"])

    def _in_place(self) -> bool:
        return self._connection.transport == "local" and not self._connection.become

    def _hidden(self) -> bool:
        return bool(self._task.no_log or self._play_context.no_log)

    def _environment(self) -> dict[str, str]:
        environment: dict[str, Any] = {}
        self._compute_environment_string(environment)
        return {str(name): str(value) for name, value in environment.items()}

    def _run(self, arguments: dict[str, Any]) -> dict[str, Any]:
        quiet = self._hidden()
        arguments.update(_ansible_check_mode=self._task.check_mode, _ansible_diff=self._task.diff, _ansible_no_log=quiet)
        environment = {**self._environment(), **artifacts.HAND_BACK}
        if self._in_place():
            stdout, stderr = self._run_in_place(json.dumps(arguments), environment)
        else:
            stdout, stderr = Remote(self).run(self._module, json.dumps(arguments), environment, None if quiet else self._show)
        return parse(stdout, stderr)

    def _find_files(self, arguments: dict[str, Any]) -> None:
        """Look in files/ and open a vault, as kubernetes.core does. The binary reports a file that is missing."""
        targets = arguments.get("targets", arguments.get("releases"))
        for target in targets if isinstance(targets, list) else []:
            if isinstance(target, dict):
                self._find_files(target)
        for option, inline in FILE_OPTIONS.items():
            name = arguments.get(option)
            if not isinstance(name, str) or not name.strip() or "\n" in name or name.lstrip().startswith("{"):
                continue
            try:
                arguments[option] = path = self._find_needle("files", os.path.expanduser(name.strip()))
                with open(path, "rb") as file:
                    head = file.read(len(b"$ANSIBLE_VAULT;"))
                    vaulted = head + file.read() if head == b"$ANSIBLE_VAULT;" else None
            except (AnsibleError, OSError):
                continue
            if vaulted:
                del arguments[option]
                arguments[inline] = decode(self._loader._vault.decrypt(vaulted)) + "\n"

    def _show(self, line: str) -> bool:
        """Show a line if it is one of progress, and report whether it was."""
        if not line.startswith(PROGRESS_MARK):
            return False
        console.say(self._host, [line[len(PROGRESS_MARK) :]])
        return True

    def _run_in_place(self, arguments: str, environment: dict[str, str]) -> tuple[str, str]:
        command = [str(binary.find(binary.local_platform()).path()), self._module, "-"]
        environment = {**os.environ, **environment, "SETTLED_PROGRESS_FILE": "-"}
        complaints: list[str] = []

        def listen(stream: IO[str]) -> None:
            complaints.extend(line for line in stream if not self._show(line))

        pipe, cwd = subprocess.PIPE, self._loader.get_basedir()
        try:
            process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment, cwd=cwd, encoding="utf-8", errors="replace"
            )
        except OSError as error:
            raise binary.UnavailableError(f"cannot run {command[0]}: {error}") from error
        stderr, process.stderr = process.stderr, None
        listener = threading.Thread(target=listen, args=(stderr,), daemon=True)
        listener.start()
        try:
            stdout = process.communicate(arguments)[0]
        finally:
            # The task's timeout ends the wait above with an exception, and the binary must not go on to write.
            process.terminate()
        listener.join(1)
        return stdout, "".join(complaints)
