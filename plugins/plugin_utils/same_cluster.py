"""Leads the binary to the cluster that kubernetes.core.k8s has written to, where the two read their options differently."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ansible_collections.settled.k8s.plugins.plugin_utils.k8s_options import CONNECTION
from ansible_collections.settled.k8s.plugins.plugin_utils.values import plain
from ansible_collections.settled.k8s.plugins.plugin_utils.writer import option

# The binary reads these for the sake of kubernetes.core.helm.
HELM_VARIABLES = ("K8S_AUTH_KUBECONFIG_PATH", "K8S_AUTH_KUBE_CONTEXT")


def connection(arguments: Mapping[str, Any], prepared: Mapping[str, Any]) -> dict[str, Any]:
    """Return the connection options that are given, under their main names. prepared is what the module has been passed."""
    given = {names[0]: option(arguments, *names) for names in CONNECTION}
    # The binary's action finds one file by itself, and then no command in a report names a vault's temporary copy.
    if isinstance(given["kubeconfig"], str) and ":" in given["kubeconfig"]:
        given["kubeconfig"] = prepared["kubeconfig"]
    return {name: plain(value) for name, value in given.items() if value is not None}


def blanked_variables(arguments: Mapping[str, Any]) -> dict[str, str]:
    """Return, as empty, the variables that the write has ignored. For kubernetes.core, an empty argument hides its variable too."""
    hidden = [f"K8S_AUTH_{name.upper()}" for names in CONNECTION if option(arguments, *names) is not None for name in names]
    return dict.fromkeys((*HELM_VARIABLES, *hidden), "")
