"""Runs the binary on another host or as another user, from a cache there. The host needs only sh."""

from __future__ import annotations

import re
import shlex
import threading
from collections.abc import Callable
from typing import Any

from ansible.errors import AnsibleError

from ansible_collections.settled.k8s.plugins.plugin_utils import binary

POLL_SECONDS = 1

# Prints the platform, the first folder that only this user can write and run programs from, and what it holds.
PROBE = r"""
echo "settled-platform $(uname -s) $(uname -m)"
umask 077
if [ -n "${SETTLED_CACHE:-}" ]; then set -- "$SETTLED_CACHE"; else
  set -- "${XDG_CACHE_HOME:-$HOME/.cache}/settled-k8s" "/var/tmp/settled-k8s-$(id -u)" "${TMPDIR:-/tmp}/settled-k8s-$(id -u)"
fi
for dir; do
  mkdir -p "$dir" 2>/dev/null && [ -O "$dir" ] && [ ! -L "$dir" ] || continue
  [ -z "$(find "$dir" -prune \( -perm -020 -o -perm -002 \))" ] || continue
  (echo '#!/bin/sh' >"$dir/.$$" && chmod 700 "$dir/.$$" && "$dir/.$$") 2>/dev/null
  fit=$?
  rm -f "$dir/.$$" 2>/dev/null
  if [ $fit = 0 ]; then echo "settled-cache $dir"; ls "$dir"; exit; fi
done
echo "settled-tried $*"
"""

# Running the copy shows that it is whole, before it gets the name by which others trust it.
STORE = """
partial={target}.$$
cp {source} "$partial" && chmod 700 "$partial" && "$partial" --version && mv -f "$partial" {target} || {{ rm -f "$partial"; exit 1; }}
"""


class Remote:
    """The host of one task, as the user that the task runs as."""

    def __init__(self, action: Any) -> None:
        """Use the connection of an action plugin."""
        self._action = action

    def _shell(self, command: str, *, become: bool = True) -> dict[str, Any]:
        # Ansible appends to the command, so it must not end in a newline.
        return dict(self._action._low_level_execute_command(command.strip(), sudoable=become))

    def _temporary(self, name: str) -> str:
        shell = self._action._connection._shell
        return str(shell.join_path(shell.tmpdir or self._action._make_tmp_path(), name))

    def _share(self, path: str) -> None:
        self._action._fixup_perms2((self._action._connection._shell.tmpdir, path), execute=True)

    def install(self) -> str:
        """Return the path of the binary on the host, and send it if it is not there."""
        environment: dict[str, Any] = {}
        self._action._compute_environment_string(environment)
        chosen = exports({name: str(environment[name]) for name in ("SETTLED_CACHE", "XDG_CACHE_HOME") if name in environment})
        probed = self._shell(chosen + PROBE)
        output = probed["stdout"].replace("\r", "")
        facts = dict(re.findall(r"^settled-(\w+) (.*)$", output, re.MULTILINE))
        if "platform" not in facts:
            raise binary.UnavailableError(f"cannot run sh on the host: {(probed['stderr'] or output).strip()[-500:]}")
        if "cache" not in facts:
            raise binary.UnavailableError(
                f"no folder on the host can hold the binary: each of {facts.get('tried')} is read-only, mounted noexec "
                "or writable by others. Set SETTLED_CACHE in the task's environment to one that is not"
            )
        wanted = binary.find(binary.platform_of(*facts["platform"].split()[:2]))
        key = wanted.key()
        target = f"{facts['cache']}/{key}"
        if key not in output.split():
            source = self._temporary("settled")
            self._action._transfer_file(str(wanted.path()), source)
            self._share(source)
            stored = self._shell(STORE.format(source=shlex.quote(source), target=shlex.quote(target)))
            if stored["rc"]:
                raise binary.UnavailableError(f"cannot install the binary as {target}: {stored['stderr'] or stored['stdout']}")
        return target

    def run(self, module: str, arguments: str, environment: dict[str, str], show: Callable[[str], object] | None) -> tuple[str, str]:
        """Return the binary's output and errors. Arguments and environment travel in a file, so no log of commands has them."""
        program, script, progress = self.install(), self._temporary("run"), self._temporary("progress")
        environment = {**environment, "SETTLED_LEASE_FILE": script}
        finished = threading.Event()
        # These connections can run two commands at once.
        if show and self._action._connection.transport in ("local", "ssh"):
            environment = {**environment, "SETTLED_PROGRESS_FILE": progress}
            if self._action._connection.become:
                self._shell(f"touch {shlex.quote(progress)} && chmod 622 {shlex.quote(progress)}", become=False)
            threading.Thread(target=self._tail, args=(progress, show, finished), daemon=True).start()
        try:
            self._action._transfer_data(script, f"{exports(environment)}exec {shlex.quote(program)} {module} - <<'END'\n{arguments}\nEND\n")
            self._share(script)
            done = self._shell(f"exec /bin/sh {shlex.quote(script)}")
        finally:
            finished.set()
        return done["stdout"], done["stderr"]

    def _tail(self, path: str, show: Callable[[str], object], finished: threading.Event) -> None:
        shown = 0
        while not finished.wait(POLL_SECONDS):
            try:
                lines = self._shell(f"cat {shlex.quote(path)}", become=False)["stdout"].split("\n")[:-1]
            except AnsibleError:
                return  # progress is no reason to fail
            for line in lines[shown:]:
                show(line)
            shown = max(shown, len(lines))


def exports(environment: dict[str, str]) -> str:
    """Return the lines of sh that set the variables."""
    return "".join(f"export {shlex.quote(f'{name}={value}')}\n" for name, value in environment.items())
