"""Runs a step of the role helm_upgrade: helm_release_state, and Helm before it if the task has the argument helm.

Both steps get one connection, and the module_defaults of the modules that they stand for.
"""

from __future__ import annotations

import os
import re
import shlex
from typing import Any

from ansible.module_utils.common.validation import check_type_dict, check_type_list

from ansible_collections.settled.k8s.plugins.action import run
from ansible_collections.settled.k8s.plugins.plugin_utils.defaults import in_force, is_omitted
from ansible_collections.settled.k8s.plugins.plugin_utils.values import plain

# The keys of module_defaults that reach each side, weakest first.
HELM = ("group/settled.k8s.k8s", "group/kubernetes.core.helm", "kubernetes.core.helm")
MODULE = ("group/settled.k8s.k8s", "settled.k8s.helm_release_state")
CONNECTION = ("kubeconfig", "context", "host", "api_key", "ca_cert", "validate_certs")
ALIASES = {
    "kubeconfig_path": "kubeconfig",
    "kube_context": "context",
    "ssl_ca_cert": "ca_cert",
    "verify_ssl": "validate_certs",
    "release_name": "name",
    "release_namespace": "namespace",
    "dep_up": "dependency_update",
    "skip_tls_certs_check": "insecure_skip_tls_verify",
}
# The options of kubernetes.core.helm that module_defaults may give. The role always sets the others, or has no use for them.
HELM_OPTIONS = """
    atomic binary_path chart_repo_url chart_version dependency_update disable_hook force force_conflicts history_max
    insecure_skip_tls_verify plain_http post_renderer reset_then_reuse_values reset_values reuse_values server_side set_values
    skip_crds skip_schema_validation take_ownership timeout update_repo_cache wait wait_timeout
"""


def given(arguments: Any) -> dict[str, Any]:
    """Return the arguments that are set, under their main names."""
    return {
        ALIASES.get(name, name): value
        for name, value in (plain(arguments) or {}).items()
        if value not in (None, "", {}) and not is_omitted(value)
    }


def as_helm_gets_it(entry: Any, environment: dict[str, str]) -> dict[str, str]:
    """Return an entry of set_values as kubernetes.core.helm reads it: split as by a shell, and with variables expanded."""
    fields = check_type_dict(entry)
    text, kind = str(fields.get("value", "")), fields.get("value_type") or "raw"
    if kind != "file":
        (text,) = shlex.split(text if kind == "raw" else f"'{text}'")
    text = re.sub(r"\$(\w+)|\$\{([^}]*)\}", lambda use: environment.get(use[1] or use[2], use[0]), text)
    return {"value": text, "value_type": kind}


class ActionModule(run.ActionModule):
    """Takes the arguments of helm_release_state, and under helm those of kubernetes.core.helm."""

    _supports_async = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        """Run the task."""
        super(run.ActionModule, self).run(tmp, task_vars)
        own, helm, module = given(self._task.args), self._defaults(HELM), self._defaults(MODULE)
        # Callbacks are given the task's arguments with its result, and some record them.
        self._task.args.pop("helm", None)
        connection = {name: helm[name] for name in CONNECTION if name in helm}
        if disputed := [name for name, value in connection.items() if name not in own and module.get(name, value) != value]:
            return run.failure(
                "InvalidArguments",
                "module_defaults give kubernetes.core.helm and settled.k8s.helm_release_state different values for: "
                f"{', '.join(disputed)}. Set them once, for group/settled.k8s.k8s.",
            )
        arguments = {**module, **connection, **own}
        if "helm" in own:
            settings = {**{name: helm[name] for name in HELM_OPTIONS.split() if name in helm}, **given(own["helm"])}
            environment = {**(os.environ if self._in_place() else {}), **self._environment()}
            entries = []
            for number, entry in enumerate(check_type_list(settings.get("set_values", [])), 1):
                try:
                    entries.append(as_helm_gets_it(entry, environment))
                except (TypeError, ValueError):
                    advice = "has a space or an open quote; quote it as for a shell"
                    return run.failure("InvalidArguments", f"helm_upgrade_set_values: entry {number} {advice}")
            arguments["helm"] = {**settings, "set_values": entries}
        result = self.execute("_helm_upgrade" if "helm" in own else "helm_release_state", arguments, task_vars or {})
        return self.present(result, arguments, task_vars or {})

    def _defaults(self, keys: tuple[str, ...]) -> dict[str, Any]:
        defaults = in_force(self._task)
        found: dict[str, Any] = {}
        for key in keys:
            found.update(given(self._templar.template(defaults.get(key, {}))))
        return found
