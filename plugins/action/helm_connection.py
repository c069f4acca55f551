"""Settles on one connection for the role helm_upgrade, which then gives it to Helm and to the modules alike."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from ansible.plugins.action import ActionBase

from ansible_collections.settled.k8s.plugins.plugin_utils.values import plain

# The connection options of kubernetes.core.helm, by each of their names.
OPTIONS = {
    "kubeconfig": ("kubeconfig", "kubeconfig_path"),
    "context": ("context", "kube_context"),
    "host": ("host",),
    "api_key": ("api_key",),
    "ca_cert": ("ca_cert", "ssl_ca_cert"),
    "validate_certs": ("validate_certs", "verify_ssl"),
}
# The modules read a variable for each name, strongest first. kubernetes.core.helm reads only one for each option.
VARIABLES = {option: [f"K8S_AUTH_{name.upper()}" for name in names] for option, names in OPTIONS.items()}
# The keys of module_defaults that reach each side, weakest first.
HELM = ("group/settled.k8s.k8s", "group/kubernetes.core.helm", "kubernetes.core.helm")
MODULES = ("group/settled.k8s.k8s", "settled.k8s.helm_release_state")


def connection_in(arguments: Any) -> dict[str, Any]:
    """Return the connection options that are set in arguments, under their main names."""
    given = plain(arguments) or {}
    return {
        option: given[name]
        for option, names in OPTIONS.items()
        for name in names
        if given.get(name) not in (None, "", {}) and not str(given[name]).startswith("__omit_place_holder__")
    }


class ActionModule(ActionBase):  # type: ignore[misc]
    """Returns the connection that the task's arguments, module_defaults and environment name. It needs no_log."""

    _requires_connection = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        """Run the task."""
        super().run(tmp, task_vars)
        own, helm, modules = connection_in(self._task.args), self._defaults(HELM), self._defaults(MODULES)
        disputed = [name for name in helm if name not in own and modules.get(name, helm[name]) != helm[name]]
        connection = {**self._variables(), **modules, **helm, **own}
        # An argument that is given as omit hides its entry in module_defaults, so the role passes those on itself.
        helm_defaults = self._defaults(HELM, lambda arguments: plain(arguments) or {})
        return {"changed": False, "connection": connection, "disputed": disputed, "helm_defaults": helm_defaults}

    def _defaults(self, keys: tuple[str, ...], read: Callable[[Any], dict[str, Any]] = connection_in) -> dict[str, Any]:
        defaults: dict[str, Any] = {}
        for level in self._task.module_defaults or []:
            defaults.update(level)
        found: dict[str, Any] = {}
        for key in keys:
            found.update(read(self._templar.template(defaults.get(key, {}))))
        return found

    def _variables(self) -> dict[str, Any]:
        environment: dict[str, Any] = {}
        self._compute_environment_string(environment)
        if self._connection.transport == "local" and not self._connection.become:
            environment = {**os.environ, **environment}
        return {
            option: str(environment[variable])
            for option, variables in VARIABLES.items()
            for variable in reversed(variables)
            if environment.get(variable) not in (None, "")
        }
