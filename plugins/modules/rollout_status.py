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
- Watches workloads, DeploymentConfigs, HelmCharts, the resources of operators and
  any other objects until their current spec has rolled out.
- Fails as soon as a rollout cannot succeed, and names the pod, the container, the
  exit code and the last log line.
- Never writes to the cluster. Durations are seconds, or text such as C(90s) and C(10m).
module: rollout_status
options:
  all_namespaces:
    default: false
    description: Look for a selection in every namespace.
    type: bool
  api_key:
    description: A bearer token. Also from C(K8S_AUTH_API_KEY).
    type: str
  api_version:
    aliases:
    - api
    - version
    description: Needed only where groups share a kind. With a group given, a kind
      that is not served yet is waited for.
    type: str
  artifacts_dir:
    description: On failure, save the report, objects, events and logs, masked, in
      a new folder here, on the controller. C(settled explain -f) replays it. A relative
      path starts at the playbook. Never under C(no_log). Under C(async), or from
      a bare C(library/), it is on the host that runs the task. Also from C(SETTLED_ARTIFACTS_DIR).
    type: path
  as_written:
    default: false
    description: C(definition) is the result of a C(kubernetes.core.k8s) task. Only
      the objects with its UIDs count, and none as it was before that write. Of several
      kubeconfig files the last names the context, as it does there.
    type: bool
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
  definition:
    aliases:
    - resource_definition
    description: 'Wait for every object of a manifest: YAML text, a dict, a list,
      or the registered result of C(kubernetes.core.k8s).'
    type: raw
  exclude:
    description: C(kind) or C(kind/name) entries to leave out of a manifest or a selector.
    elements: str
    type: list
  expect:
    description: Fields that must have a value as well.
    elements: dict
    suboptions:
      equals:
        description: The value. With only C(path), any that is not empty.
        type: raw
      matches:
        description: 'Instead of C(equals): a regular expression (RE2) to find in
          the value.'
        type: str
      path:
        description: A JSONPath, such as C(.status.phase). It must select something,
          and all that it selects must pass.
        required: true
        type: str
    type: list
  fail_fast:
    default: true
    description: If false, faults that could heal (a crash loop, a failed pull) wait
      for C(timeout) instead of C(grace).
    type: bool
  fail_when:
    description: CEL that fails the wait at once, with C(ConditionFailed).
    type: str
  field_selectors:
    description: Likewise for fields, such as C(spec.nodeName=worker-1). It can be
      given with C(label_selectors).
    elements: str
    type: list
  grace:
    default: 60
    description: How long a fault that could heal may last. Another target that is
      starting holds this clock for a while.
    type: raw
  hidden_fields:
    description: Paths to leave out of C(resources), such as C(metadata.managedFields).
    elements: str
    type: list
  host:
    description: The URL of the API server. With a token, a password or a certificate
      pair, no kubeconfig is needed. Also from C(K8S_AUTH_HOST).
    type: str
  http:
    description: A Service or a Pod must also answer a GET, which is sent every second
      through the API server's proxy.
    suboptions:
      contains:
        description: Text that the first MiB of the body must have.
        type: str
      path:
        default: /
        description: The path, which may have a query.
        type: str
      port:
        description: 'A number or a name. Without it: C(http) or 80, C(web) or 8080,
          C(https) or 443, or else the first.'
        type: str
      scheme:
        choices:
        - http
        - https
        description: Without it, C(https) for a port of that name, 443 and 8443. The
          certificate is not checked.
        type: str
      status:
        description: The status that it must have, or several. Without it, any 2xx.
          A redirect is not followed.
        elements: int
        type: list
    type: dict
  images:
    description: Container names and the images or digests that they must run. Until
      the spec has them, the old rollout is ignored.
    type: dict
  impersonate_groups:
    description: The groups to act as. Also from C(K8S_AUTH_IMPERSONATE_GROUPS).
    elements: str
    type: list
  impersonate_user:
    description: The user to act as. Also from C(K8S_AUTH_IMPERSONATE_USER).
    type: str
  include:
    choices:
    - resources
    - secret_data
    - logs
    description: C(resources) returns the objects, as C(k8s_info) does. A Secret's
      data needs C(secret_data) as well. C(logs) returns those of each Job's containers,
      masked, on success too.
    elements: str
    type: list
  kind:
    description: 'Any spelling that kubectl takes, in any case: C(Deployment), C(deploy),
      C(deployments.apps). Without a name or a selector, every object of the kind.
      C(all) is every workload that no other workload or CronJob owns.'
    type: str
  kubeconfig:
    aliases:
    - kubeconfig_path
    description: 'A path, several joined by C(:), or the kubeconfig itself as a dict.
      Without it: C($KUBECONFIG), else C(~/.kube/config). In a pod, its service account
      comes before those, but after them for a Helm release, as in Helm. Also from
      C(K8S_AUTH_KUBECONFIG) or C(K8S_AUTH_KUBECONFIG_PATH).'
    type: raw
  label_selectors:
    description: 'Instead of C(name): all objects of the kind that match every selector,
      those that appear during the wait too.'
    elements: str
    type: list
  log_lines:
    default: 20
    description: How many lines of each failing container's log to return. 0 reads
      and quotes no logs.
    type: int
  match_images:
    default: false
    description: Each workload of C(definition) or C(src) must run the images that
      the manifest gives it.
    type: bool
  max_count:
    description: How many it may have, counting those that are still being deleted.
      0 needs no C(min_count).
    type: int
  max_unavailable:
    default: "0"
    description: A number or a percentage (rounded down) of pods that may be unavailable.
      One pod must be available, and no old one may still serve.
    type: str
  min_count:
    default: 1
    description: How many objects a selection must have.
    type: int
  min_endpoints:
    default: 0
    description: A Service must have this many ready endpoints.
    type: int
  min_replicas:
    default: 0
    description: A workload that is scaled below this is not ready.
    type: int
  name:
    description: The object's name, or C(kind/name). It need not exist yet. An empty
      name is an error.
    type: str
  namespace:
    description: 'Without it: the context''s, else C(default). But a kind alone, or
      with only C(field_selectors), is looked for in every namespace, as by C(k8s_info).'
    type: str
  no_proxy:
    description: Hosts, domains and networks to reach without the proxy, separated
      by commas. Also from C(K8S_AUTH_NO_PROXY).
    type: str
  on_delete:
    choices:
    - fail
    - wait
    default: fail
    description: 'What to do when a target is deleted during the wait. C(fail): a
      named one fails the task, and one that a selector matched drops out. C(wait):
      wait for it to come back.'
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
  ready_when:
    description: CEL that replaces the kind's rule, such as C(status.phase == 'Done').
      The object's top-level fields are the variables. C(compareVersions(a, b)) gives
      -1, 0 or 1.
    type: str
  revision:
    description: Only this revision counts. Without it a newer one is followed, with
      a warning.
    type: int
  rules:
    description: 'Your own rules for kinds: a list of C({apiVersion, kind, current,
      inProgress, failed}) in CEL, as in Flux''s C(healthCheckExprs), or the path
      of a YAML file of one.'
    type: raw
  sources:
    default: true
    description: Look at where an object's changes come from, such as an ImageStream
      or a GitRepository. One that it has yet to take up holds it back, and one that
      has failed is the cause.
    type: bool
  src:
    description: As C(definition), from a file on the host that runs the task.
    type: path
  stable_for:
    description: How long a target must stay ready, without a restart. Without it,
      a container that has no readiness probe must have been up for 15 s, or longer
      if it has a liveness probe or has crashed.
    type: raw
  state:
    choices:
    - ready
    - present
    - absent
    - running
    default: ready
    description: 'What to wait for. C(present): it exists, and meets C(expect), C(wait_condition)
      and C(images). C(absent): it is gone, or nothing matches. C(running): the current
      revision''s containers run, ready or not.'
    type: str
  strict:
    default: false
    description: An object whose status nothing can interpret is C(Unverifiable),
      where otherwise it passes with a warning.
    type: bool
  targets:
    description: Several targets, all waited for at once. Each is C(kind/name), or
      a dict of the options from C(kind) to C(wait_for_old_pods), for which the top-level
      values are the defaults.
    elements: raw
    type: list
  timeout:
    aliases:
    - wait_timeout
    default: 600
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
  wait_condition:
    description: A condition, or a list. One from an older generation does not count.
      On a custom resource it decides alone. A built-in kind must be ready as well,
      unless a ready one cannot have it, such as a Job's C(Failed).
    type: raw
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
  wait_sleep:
    description: Ignored, so that a C(k8s_info) task needs no other change.
    type: raw
short_description: Wait for a rollout to finish, or say why it did not
version_added: 1.0.0
"""

EXAMPLES = r"""
- name: Wait for an OpenShift router
  settled.k8s.rollout_status:
    name: dc/router
    namespace: default

- name: Wait for a database, and for one version of the application
  settled.k8s.rollout_status:
    namespace: shop
    timeout: 5m
    targets:
      - sts/db
      - kind: Deployment
        name: web
        images:
          app: "{{ web_image }}"

- name: Wait for every Cluster API provider
  settled.k8s.rollout_status:
    kind: Deployment
    label_selectors: [cluster.x-k8s.io/provider]
    all_namespaces: true
    min_count: 2

- name: Wait for all that a manifest holds
  settled.k8s.rollout_status:
    src: shop.yml
    namespace: shop

- name: Wait until Rancher reports its new version
  settled.k8s.rollout_status:
    name: settings.management.cattle.io/server-version
    expect:
      - path: .value
        equals: v2.12.1

- name: Look once, without failing
  settled.k8s.rollout_status:
    name: deploy/web
    namespace: shop
    wait: false
  register: web
"""

RETURN = r"""
api_found:
  description: Whether the server has the kind of every target.
  returned: with resources in include
  type: bool
artifacts:
  description: The path of the folder that has the evidence.
  returned: on failure, with artifacts_dir
  type: str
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
reason:
  description: Why it is not ready, such as C(CrashLoop). Empty if it is.
  returned: always
  type: str
report:
  description: The console's report, line by line. Empty if all is ready.
  returned: always
  type: list
resources:
  description: The objects that exist, whole, in the order of C(targets). Together
    they may have up to 16 MiB.
  returned: with resources in include
  type: list
state:
  description: C(ready), C(progressing) or C(failed).
  returned: always
  type: str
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
    "all_namespaces": {
        "default": False,
        "type": "bool"
    },
    "api_key": {
        "no_log": True,
        "type": "str"
    },
    "api_version": {
        "aliases": [
            "api",
            "version"
        ],
        "type": "str"
    },
    "artifacts_dir": {
        "type": "path"
    },
    "as_written": {
        "default": False,
        "type": "bool"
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
    "definition": {
        "aliases": [
            "resource_definition"
        ],
        "no_log": True,
        "type": "raw"
    },
    "exclude": {
        "elements": "str",
        "type": "list"
    },
    "expect": {
        "elements": "dict",
        "options": {
            "equals": {
                "type": "raw"
            },
            "matches": {
                "type": "str"
            },
            "path": {
                "required": True,
                "type": "str"
            }
        },
        "type": "list"
    },
    "fail_fast": {
        "default": True,
        "type": "bool"
    },
    "fail_when": {
        "type": "str"
    },
    "field_selectors": {
        "elements": "str",
        "type": "list"
    },
    "grace": {
        "default": 60,
        "type": "raw"
    },
    "hidden_fields": {
        "elements": "str",
        "type": "list"
    },
    "host": {
        "type": "str"
    },
    "http": {
        "options": {
            "contains": {
                "type": "str"
            },
            "path": {
                "default": "/",
                "type": "str"
            },
            "port": {
                "type": "str"
            },
            "scheme": {
                "choices": [
                    "http",
                    "https"
                ],
                "type": "str"
            },
            "status": {
                "elements": "int",
                "type": "list"
            }
        },
        "type": "dict"
    },
    "images": {
        "type": "dict"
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
            "resources",
            "secret_data",
            "logs"
        ],
        "elements": "str",
        "type": "list"
    },
    "kind": {
        "type": "str"
    },
    "kubeconfig": {
        "aliases": [
            "kubeconfig_path"
        ],
        "no_log": True,
        "type": "raw"
    },
    "label_selectors": {
        "elements": "str",
        "type": "list"
    },
    "log_lines": {
        "default": 20,
        "type": "int"
    },
    "match_images": {
        "default": False,
        "type": "bool"
    },
    "max_count": {
        "type": "int"
    },
    "max_unavailable": {
        "default": "0",
        "type": "str"
    },
    "min_count": {
        "default": 1,
        "type": "int"
    },
    "min_endpoints": {
        "default": 0,
        "type": "int"
    },
    "min_replicas": {
        "default": 0,
        "type": "int"
    },
    "name": {
        "type": "str"
    },
    "namespace": {
        "type": "str"
    },
    "no_proxy": {
        "type": "str"
    },
    "on_delete": {
        "choices": [
            "fail",
            "wait"
        ],
        "default": "fail",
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
    "ready_when": {
        "type": "str"
    },
    "revision": {
        "type": "int"
    },
    "rules": {
        "type": "raw"
    },
    "sources": {
        "default": True,
        "type": "bool"
    },
    "src": {
        "type": "path"
    },
    "stable_for": {
        "type": "raw"
    },
    "state": {
        "choices": [
            "ready",
            "present",
            "absent",
            "running"
        ],
        "default": "ready",
        "type": "str"
    },
    "strict": {
        "default": False,
        "type": "bool"
    },
    "targets": {
        "elements": "raw",
        "type": "list"
    },
    "timeout": {
        "aliases": [
            "wait_timeout"
        ],
        "default": 600,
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
    "wait_condition": {
        "type": "raw"
    },
    "wait_for_cluster": {
        "default": False,
        "type": "bool"
    },
    "wait_for_old_pods": {
        "default": False,
        "type": "bool"
    },
    "wait_sleep": {
        "type": "raw"
    }
}


def main() -> None:
    """Run the binary for an async task, or check the arguments for a linter."""
    launch("rollout_status", ARGUMENT_SPEC)


if __name__ == "__main__":
    main()
