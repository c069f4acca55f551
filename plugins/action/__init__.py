"""Loads the modules' actions once for a whole run.

Ansible imports this package before it forks a worker for a task, but the action only in the worker. It keeps no
bytecode for a collection, so each task would compile the action and all that it imports.
"""

from __future__ import annotations

from ansible_collections.settled.k8s.plugins.action import run, write_and_wait
from ansible_collections.settled.k8s.plugins.plugin_utils import callbacks

__all__ = ["run", "write_and_wait"]

# Callbacks run in the main process, which imports nothing else of this collection.
callbacks.abridge_on_console()
