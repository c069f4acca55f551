"""The action of settled.k8s.helm_release_state."""

from __future__ import annotations

from ansible_collections.settled.k8s.plugins.plugin_utils.action import BinaryAction


class ActionModule(BinaryAction):
    """Runs the binary as helm_release_state."""

    module = "helm_release_state"
