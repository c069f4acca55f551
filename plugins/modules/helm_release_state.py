#!/usr/bin/python
# Generated from the Go option spec by "make docs". Do not edit.
# SPDX-License-Identifier: Apache-2.0

from __future__ import annotations

DOCUMENTATION = r"""
attributes:
  async:
    description: Needs Python 3.7 or later on the host, which nothing else does.
    support: full
  check_mode:
    description: Waits as usual, and writes nothing.
    support: full
author:
- The settled.k8s authors
description:
- Reads the records of Helm 3 and Helm 4, and waits until the revision that you mean
  is deployed and its workloads are ready. It needs no C(helm) program, and never
  installs.
- Follows a k3s HelmChart through its Job and its release to its pods.
- Writes only if C(repair) or C(on_failure) asks it to. Durations are seconds, or
  text such as C(90s) and C(10m).
module: helm_release_state
options:
  allow_uninstall:
    default: false
    description: Lets C(repair) uninstall a release that was never deployed, or finish
      a stuck uninstall.
    type: bool
  api_key:
    description: A bearer token. Also from C(K8S_AUTH_API_KEY).
    type: str
  app_version:
    description: Likewise for the chart's app version.
    type: str
  artifacts_dir:
    description: On failure, save the report, objects, events and logs, masked, in
      a new folder here, on the controller. C(settled explain -f) replays it. A relative
      path starts at the playbook. Never under C(no_log). Under C(async), or from
      a bare C(library/), it is on the host that runs the task. Also from C(SETTLED_ARTIFACTS_DIR).
    type: path
  backends:
    default: true
    description: Look at what a Service, an Ingress, a route, a webhook, a CRD or
      an autoscaler points to. While that would not answer, the object is C(NotServing).
    type: bool
  ca_cert:
    aliases:
    - ssl_ca_cert
    description: The file of the CA that signed the server's certificate. Also from
      C(K8S_AUTH_CA_CERT) or C(K8S_AUTH_SSL_CA_CERT).
    type: path
  chart_version:
    description: Only revisions of this chart version, or in this semver range, count.
    type: str
  client_cert:
    aliases:
    - cert_file
    description: The file of a client certificate. Also from C(K8S_AUTH_CLIENT_CERT)
      or C(K8S_AUTH_CERT_FILE).
    type: path
  client_key:
    aliases:
    - key_file
    description: The file of its key. Also from C(K8S_AUTH_CLIENT_KEY) or C(K8S_AUTH_KEY_FILE).
    type: path
  context:
    aliases:
    - kube_context
    description: The context of the kubeconfig to use. Also from C(K8S_AUTH_CONTEXT)
      or C(K8S_AUTH_KUBE_CONTEXT).
    type: str
  driver:
    default: secret
    description: 'Where Helm keeps its records: C(secret) or C(configmap). Also from
      C(HELM_DRIVER).'
    type: str
  exclude:
    description: C(kind) or C(kind/name) entries to leave out of a manifest or a selector.
    elements: str
    type: list
  fail_fast:
    default: true
    description: If false, faults that could heal (a crash loop, a failed pull) wait
      for C(timeout) instead of C(grace).
    type: bool
  grace:
    default: 60
    description: How long a fault that could heal may last. Another target that is
      starting holds this clock for a while.
    type: raw
  host:
    description: The URL of the API server. With a token, a password or a certificate
      pair, no kubeconfig is needed. Also from C(K8S_AUTH_HOST).
    type: str
  impersonate_groups:
    description: The groups to act as. Also from C(K8S_AUTH_IMPERSONATE_GROUPS).
    elements: str
    type: list
  impersonate_user:
    description: The user to act as. Also from C(K8S_AUTH_IMPERSONATE_USER).
    type: str
  include:
    choices:
    - values
    - manifest
    - notes
    - hooks
    - history
    - logs
    description: What to add to C(status). The first four may hold secrets, and C(history)
      reads every record. C(logs) returns those of the release's Jobs and hooks, masked,
      on success too.
    elements: str
    type: list
  kubeconfig:
    aliases:
    - kubeconfig_path
    description: 'A path, several joined by C(:), or the kubeconfig itself as a dict.
      Without it: C($KUBECONFIG), else C(~/.kube/config). In a pod, its service account
      comes before those, but after them for a Helm release, as in Helm. Also from
      C(K8S_AUTH_KUBECONFIG) or C(K8S_AUTH_KUBECONFIG_PATH).'
    type: raw
  log_lines:
    default: 20
    description: How many lines of each failing container's log to return. 0 reads
      and quotes no logs.
    type: int
  max_unavailable:
    default: "0"
    description: A number or a percentage (rounded down) of pods that may be unavailable.
      One pod must be available, and no old one may still serve.
    type: str
  name:
    aliases:
    - release_name
    description: The release's name, or the HelmChart's.
    type: str
  namespace:
    aliases:
    - release_namespace
    description: 'Its namespace. Without it: the context''s, else C(default).'
    type: str
  newer_than:
    description: Only revisions after this one count.
    type: int
  no_proxy:
    description: Hosts, domains and networks to reach without the proxy, separated
      by commas. Also from C(K8S_AUTH_NO_PROXY).
    type: str
  on_failure:
    choices:
    - keep
    - rollback
    default: keep
    description: 'C(rollback): if the revision or its workloads fail, or its pods
      are not ready at the timeout, collect the evidence, roll back under a second
      C(timeout), and still fail the task. Only a revision that is new, or never came
      up, is undone.'
    type: str
  owned:
    default: true
    description: Look at what a custom resource makes, such as its workloads. They
      must be ready, and their faults fail it.
    type: bool
  password:
    description: The password for basic authentication. Also from C(K8S_AUTH_PASSWORD).
    type: str
  persist_config:
    description: Whether to save a refreshed OIDC token in the kubeconfig. Also from
      C(K8S_AUTH_PERSIST_CONFIG).
    type: bool
  progress:
    default: true
    description: Show progress on the console, and a short report on failure. Never
      under C(no_log) or C(async), or from a bare C(library/). The result has C(report)
      in any case. Also from C(SETTLED_PROGRESS).
    type: bool
  proxy:
    description: The URL of a proxy. Also from C(K8S_AUTH_PROXY).
    type: str
  proxy_headers:
    description: Headers for the proxy. Also from C(K8S_AUTH_PROXY_HEADERS).
    suboptions:
      basic_auth:
        description: C(user:password) for Authorization. Also from C(K8S_AUTH_PROXY_HEADERS_BASIC_AUTH).
        type: str
      proxy_basic_auth:
        description: C(user:password) for Proxy-Authorization. Also from C(K8S_AUTH_PROXY_HEADERS_PROXY_BASIC_AUTH).
        type: str
      user_agent:
        description: The User-Agent. Also from C(K8S_AUTH_PROXY_HEADERS_USER_AGENT).
        type: str
    type: dict
  release_values:
    aliases:
    - values
    description: Only revisions that were given these values, among others, count.
    type: dict
  releases:
    description: Several releases, all waited for at once. Each is a name, or a dict
      of the options from C(name) to C(wait_for_old_pods), for which the top-level
      values are the defaults.
    elements: raw
    type: list
  repair:
    choices:
    - never
    - resume
    - rollback
    - mark_failed
    default: never
    description: 'What to do about a stuck operation. C(rollback): roll back to the
      last good revision, or mark the record failed if there is none. C(mark_failed):
      only that. C(resume): only finish a repair that was killed.'
    type: str
  revision:
    description: Only this revision counts.
    type: int
  rollback_to:
    description: 'The revision that C(repair: rollback) or C(on_failure: rollback)
      goes to, in place of the last good one. With it, C(on_failure) also undoes a
      revision that has long served.'
    type: int
  rules:
    description: 'Your own rules for kinds: a list of C({apiVersion, kind, current,
      inProgress, failed}) in CEL, as in Flux''s C(healthCheckExprs), or the path
      of a YAML file of one.'
    type: raw
  source:
    choices:
    - helm
    - helmchart
    default: helm
    description: 'C(helmchart): C(name) and C(namespace) are those of a k3s or RKE2
      HelmChart.'
    type: str
  sources:
    default: true
    description: Look at where an object's changes come from, such as an ImageStream
      or a GitRepository. One that it has yet to take up holds it back, and one that
      has failed is the cause.
    type: bool
  stable_for:
    description: How long a target must stay ready, without a restart. Without it,
      a container that has no readiness probe must have been up for 15 s, or longer
      if it has a liveness probe or has crashed.
    type: raw
  stale_after:
    default: 10m
    description: An operation is stuck when neither its record nor its workloads have
      moved for this long, and no hook or installer Job runs. Keep it above the longest
      C(--timeout) that Helm is run with.
    type: raw
  state:
    choices:
    - deployed
    - unlocked
    - absent
    default: deployed
    description: 'What to wait for. C(deployed): the latest revision is, and its workloads
      are ready. C(unlocked): no operation holds it; absent and failed are fine. C(absent):
      it is not installed.'
    type: str
  strict:
    default: false
    description: An object whose status nothing can interpret is C(Unverifiable),
      where otherwise it passes with a warning.
    type: bool
  timeout:
    aliases:
    - wait_timeout
    default: 15m
    description: How long the whole task may wait.
    type: raw
  username:
    description: The user for basic authentication. Also from C(K8S_AUTH_USERNAME).
    type: str
  validate_certs:
    aliases:
    - verify_ssl
    description: Whether to verify the server's certificate. Also from C(K8S_AUTH_VALIDATE_CERTS)
      or C(K8S_AUTH_VERIFY_SSL).
    type: bool
  wait:
    default: true
    description: If false, look once and report. The verdict then does not fail the
      task. Check mode does the same.
    type: bool
  wait_for_cluster:
    default: false
    description: 'For a cluster that is being installed: wait for the kubeconfig to
      appear, and for the server to accept its credentials. Otherwise both are errors
      at once.'
    type: bool
  wait_for_old_pods:
    default: false
    description: Also wait until the pods that an update or a scale-down has deleted
      are gone.
    type: bool
  workloads:
    default: true
    description: Wait for the objects of the release's manifest too, as C(rollout_status)
      does.
    type: bool
short_description: Read, wait on and repair a Helm release
version_added: 1.0.0
"""

EXAMPLES = r"""
- name: Wait for any running operation, and roll back one that is stuck
  settled.k8s.helm_release_state:
    name: shop
    namespace: shop
    state: unlocked
    repair: rollback

- name: Wait until this version is deployed and its pods are ready
  settled.k8s.helm_release_state:
    name: shop
    namespace: shop
    chart_version: 2.4.1

- name: Wait for two releases, and undo one whose pods fail
  settled.k8s.helm_release_state:
    namespace: shop
    releases: [shop, search]
    on_failure: rollback

- name: Follow a k3s HelmChart to its running pods
  settled.k8s.helm_release_state:
    source: helmchart
    name: traefik
    namespace: kube-system

- name: Read a release and its history, without waiting
  settled.k8s.helm_release_state:
    name: shop
    namespace: shop
    wait: false
    include: [history]
  register: shop
"""

RETURN = r"""
artifacts:
  description: The path of the folder that has the evidence.
  returned: on failure, with artifacts_dir
  type: str
check_mode:
  description: Whether the task ran in check mode, by the flag or by the keyword.
  returned: always
  type: bool
commands:
  contains:
    next:
      description: Those that show more of the trouble, or mend it.
      returned: always
      type: list
    undo:
      description: Those that go back to what worked, in their order. Empty if none
        is safe.
      returned: always
      type: list
  description: The report's commands, as lines for a shell.
  returned: always
  type: dict
elapsed:
  description: The seconds that the answer took.
  returned: always
  type: float
last_good_revision:
  description: The newest revision that Helm finished and that is not known to be
    broken, or null.
  returned: always
  type: int
logs:
  contains:
    container:
      description: The container.
      returned: always
      type: str
    kind:
      description: C(Job) or C(Pod).
      returned: always
      type: str
    log:
      description: Its last C(log_lines), masked, up to 16 KiB.
      returned: always
      type: str
    name:
      description: The name of the Job or the hook.
      returned: always
      type: str
    namespace:
      description: Its namespace.
      returned: always
      type: str
    pod:
      description: The pod.
      returned: always
      type: str
  description: 'The log of each container of the Jobs, hooks and run-once pods, as
    far as their pods still exist: up to 10 pods of each, the newest last, and 100
    containers in all. A warning says what is left out.'
  returned: with logs in include
  type: list
msg:
  description: The answer and its cause, for people.
  returned: always
  type: str
phase:
  description: One of C(ready), C(absent), C(starting), C(installing), C(upgrading),
    C(rolling_back), C(uninstalling), C(degraded), C(stuck), C(failed). Empty if the
    release could not be read at all.
  returned: always
  type: str
reason:
  description: Why it is not ready, such as C(CrashLoop). Empty if it is.
  returned: always
  type: str
releases:
  description: 'For each release: C(name), C(namespace), C(state), C(reason), C(msg),
    C(phase), C(last_good_revision), C(status) and C(repair). The top-level keys are
    those of the one in the worst phase.'
  returned: always
  type: list
repair:
  contains:
    action:
      description: C(none), C(rollback), C(mark_failed) or C(uninstall).
      returned: always
      type: str
    from_revision:
      description: The revision that was repaired, or null.
      returned: always
      type: int
    objects:
      contains:
        action:
          description: C(create), C(change), C(delete), C(spare), or C(run) for a
            hook.
          returned: always
          type: str
        api_version:
          description: Its API version.
          returned: always
          type: str
        fields:
          description: Up to 10 paths that were changed, or spared.
          returned: always
          type: list
        kind:
          description: The object's kind.
          returned: always
          type: str
        name:
          description: Its name.
          returned: always
          type: str
        namespace:
          description: Its namespace. Empty if it has none.
          returned: always
          type: str
        why:
          description: Why it or some of its fields were spared, or which hook it
            is.
          returned: always
          type: str
      description: What it did to each object, in order. It holds no values.
      returned: always
      type: list
    to_revision:
      description: The revision that a rollback returned to, or null.
      returned: always
      type: int
  description: What was written or, in check mode, would be.
  returned: always
  type: dict
report:
  description: The console's report, line by line. Empty if all is ready.
  returned: always
  type: list
state:
  description: C(ready), C(progressing) or C(failed).
  returned: always
  type: str
status:
  contains:
    app_version:
      description: The chart's app version.
      returned: always
      type: str
    chart:
      description: The chart's name and version, joined by a dash.
      returned: always
      type: str
    chart_version:
      description: The chart's version.
      returned: always
      type: str
    description:
      description: Helm's description.
      returned: always
      type: str
    history:
      description: Each revision, oldest first, with C(revision) (a number), C(updated),
        C(status), C(chart), C(app_version) and C(description).
      returned: with include
      type: list
    hooks:
      description: Its hooks' objects.
      returned: with include
      type: list
    manifest:
      description: Its objects.
      returned: with include
      type: list
    name:
      description: The release's name.
      returned: always
      type: str
    namespace:
      description: Its namespace.
      returned: always
      type: str
    notes:
      description: The chart's notes.
      returned: with include
      type: str
    release_values:
      description: The values that it was given.
      returned: with include
      type: dict
    revision:
      description: The revision, as text.
      returned: always
      type: str
    status:
      description: Helm's status, such as C(deployed) or C(pending-upgrade).
      returned: always
      type: str
    updated:
      description: When its operation began.
      returned: always
      type: str
  description: The latest revision, with the keys and types of C(kubernetes.core.helm_info).
    Null if the release is absent.
  returned: always
  type: dict
targets:
  contains:
    api_version:
      description: Its API version.
      returned: always
      type: str
    elapsed:
      description: The seconds until it was ready or failed.
      returned: always
      type: float
    events:
      description: Up to 10 events, one of each object and reason, with C(object),
        C(type), C(reason), C(msg), C(count) and C(last_seen). Read for up to 10 targets
        that are not ready.
      returned: always
      type: list
    findings:
      contains:
        container:
          description: The container, if it is about one.
          returned: always
          type: str
        count:
          description: How many pods have it.
          returned: always
          type: int
        exit_code:
          description: Its last exit code, or null.
          returned: always
          type: int
        log:
          description: The last C(log_lines) of its log, up to 16 KiB.
          returned: always
          type: str
        msg:
          description: What the cluster says.
          returned: always
          type: str
        pod:
          description: The pod that the entry describes.
          returned: always
          type: str
        pods:
          description: Up to 10 pods with this finding.
          returned: always
          type: list
        reason:
          description: A reason.
          returned: always
          type: str
        restarts:
          description: The container's restarts.
          returned: always
          type: int
      description: 'What is the matter with its pods: at most 5 entries, alike pods
        in one.'
      returned: always
      type: list
    judged_by:
      description: 'What the answer rests on: C(user), a built-in C(rule), a C(convention),
        or only its C(existence).'
      returned: always
      type: str
    kind:
      description: Its kind.
      returned: always
      type: str
    latest_version:
      description: Its C(status.latestVersion).
      returned: for a DeploymentConfig
      type: int
    msg:
      description: As at the top level.
      returned: always
      type: str
    name:
      description: Its name. Empty for a selector that matches too few.
      returned: always
      type: str
    namespace:
      description: Its namespace. Empty if it has none.
      returned: always
      type: str
    phase:
      description: The C(openshift.io/deployment.phase) of that version.
      returned: for a DeploymentConfig
      type: str
    reason:
      description: As at the top level.
      returned: always
      type: str
    replicas:
      description: C(desired), C(updated), C(ready) and C(available). The last two
        count all revisions; for a Job, succeeded pods.
      returned: always
      type: dict
    revision:
      description: The revision that runs the current spec, or null.
      returned: always
      type: int
    stale_config:
      description: The task's ConfigMaps and Secrets, as C(configmap/NAME), whose
        data has changed since a pod of this workload read it at its start.
      returned: always
      type: list
    state:
      description: As at the top level.
      returned: always
      type: str
  description: The answer for each object.
  returned: always
  type: list
timed_out:
  description: Whether the timeout ended the wait.
  returned: always
  type: bool
"""

from ansible_collections.settled.k8s.plugins.module_utils.launch import launch

ARGUMENT_SPEC = {
    "allow_uninstall": {
        "default": False,
        "type": "bool"
    },
    "api_key": {
        "no_log": True,
        "type": "str"
    },
    "app_version": {
        "type": "str"
    },
    "artifacts_dir": {
        "type": "path"
    },
    "backends": {
        "default": True,
        "type": "bool"
    },
    "ca_cert": {
        "aliases": [
            "ssl_ca_cert"
        ],
        "type": "path"
    },
    "chart_version": {
        "type": "str"
    },
    "client_cert": {
        "aliases": [
            "cert_file"
        ],
        "type": "path"
    },
    "client_key": {
        "aliases": [
            "key_file"
        ],
        "no_log": False,
        "type": "path"
    },
    "context": {
        "aliases": [
            "kube_context"
        ],
        "type": "str"
    },
    "driver": {
        "default": "secret",
        "type": "str"
    },
    "exclude": {
        "elements": "str",
        "type": "list"
    },
    "fail_fast": {
        "default": True,
        "type": "bool"
    },
    "grace": {
        "default": 60,
        "type": "raw"
    },
    "host": {
        "type": "str"
    },
    "impersonate_groups": {
        "elements": "str",
        "type": "list"
    },
    "impersonate_user": {
        "type": "str"
    },
    "include": {
        "choices": [
            "values",
            "manifest",
            "notes",
            "hooks",
            "history",
            "logs"
        ],
        "elements": "str",
        "type": "list"
    },
    "kubeconfig": {
        "aliases": [
            "kubeconfig_path"
        ],
        "no_log": True,
        "type": "raw"
    },
    "log_lines": {
        "default": 20,
        "type": "int"
    },
    "max_unavailable": {
        "default": "0",
        "type": "str"
    },
    "name": {
        "aliases": [
            "release_name"
        ],
        "type": "str"
    },
    "namespace": {
        "aliases": [
            "release_namespace"
        ],
        "type": "str"
    },
    "newer_than": {
        "type": "int"
    },
    "no_proxy": {
        "type": "str"
    },
    "on_failure": {
        "choices": [
            "keep",
            "rollback"
        ],
        "default": "keep",
        "type": "str"
    },
    "owned": {
        "default": True,
        "type": "bool"
    },
    "password": {
        "no_log": True,
        "type": "str"
    },
    "persist_config": {
        "type": "bool"
    },
    "progress": {
        "default": True,
        "type": "bool"
    },
    "proxy": {
        "type": "str"
    },
    "proxy_headers": {
        "options": {
            "basic_auth": {
                "no_log": True,
                "type": "str"
            },
            "proxy_basic_auth": {
                "no_log": True,
                "type": "str"
            },
            "user_agent": {
                "type": "str"
            }
        },
        "type": "dict"
    },
    "release_values": {
        "aliases": [
            "values"
        ],
        "no_log": True,
        "type": "dict"
    },
    "releases": {
        "elements": "raw",
        "type": "list"
    },
    "repair": {
        "choices": [
            "never",
            "resume",
            "rollback",
            "mark_failed"
        ],
        "default": "never",
        "type": "str"
    },
    "revision": {
        "type": "int"
    },
    "rollback_to": {
        "type": "int"
    },
    "rules": {
        "type": "raw"
    },
    "source": {
        "choices": [
            "helm",
            "helmchart"
        ],
        "default": "helm",
        "type": "str"
    },
    "sources": {
        "default": True,
        "type": "bool"
    },
    "stable_for": {
        "type": "raw"
    },
    "stale_after": {
        "default": "10m",
        "type": "raw"
    },
    "state": {
        "choices": [
            "deployed",
            "unlocked",
            "absent"
        ],
        "default": "deployed",
        "type": "str"
    },
    "strict": {
        "default": False,
        "type": "bool"
    },
    "timeout": {
        "aliases": [
            "wait_timeout"
        ],
        "default": "15m",
        "type": "raw"
    },
    "username": {
        "type": "str"
    },
    "validate_certs": {
        "aliases": [
            "verify_ssl"
        ],
        "type": "bool"
    },
    "wait": {
        "default": True,
        "type": "bool"
    },
    "wait_for_cluster": {
        "default": False,
        "type": "bool"
    },
    "wait_for_old_pods": {
        "default": False,
        "type": "bool"
    },
    "workloads": {
        "default": True,
        "type": "bool"
    }
}


def main() -> None:
    """Run the binary for an async task, or check the arguments for a linter."""
    launch("helm_release_state", ARGUMENT_SPEC)


if __name__ == "__main__":
    main()
