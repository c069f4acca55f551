"""The action of settled.k8s.rollout_status."""

from __future__ import annotations

from ansible_collections.settled.k8s.plugins.plugin_utils.action import BinaryAction


class ActionModule(BinaryAction):
    """Runs the binary as rollout_status."""

    module = "rollout_status"
