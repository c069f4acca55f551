"""Generated from the Go option spec by "make docs". Do not edit."""

from __future__ import annotations

# The options of settled.k8s.k8s that are for the wait.
WAITING = (
    "wait",
    "wait_timeout",
    "timeout",
    "wait_sleep",
    "wait_condition",
    "include",
    "expect",
    "ready_when",
    "fail_when",
    "http",
    "min_endpoints",
    "min_replicas",
    "on_delete",
    "fail_fast",
    "grace",
    "stable_for",
    "max_unavailable",
    "exclude",
    "rules",
    "owned",
    "sources",
    "backends",
    "strict",
    "wait_for_old_pods",
    "log_lines",
    "progress",
    "artifacts_dir",
)
DEFAULTS = {
    "wait_timeout": 120,
    "wait_sleep": 5,
}
# The names of each connection option.
CONNECTION = (
    ["kubeconfig"],
    ["context"],
    ["host"],
    ["api_key"],
    ["username"],
    ["password"],
    ["validate_certs", "verify_ssl"],
    ["ca_cert", "ssl_ca_cert"],
    ["client_cert", "cert_file"],
    ["client_key", "key_file"],
    ["proxy"],
    ["no_proxy"],
    ["proxy_headers"],
    ["persist_config"],
    ["impersonate_user"],
    ["impersonate_groups"],
)
