#!/usr/bin/python
# Generated from the Go option spec by "make docs". Do not edit.
# SPDX-License-Identifier: Apache-2.0

from __future__ import annotations

DOCUMENTATION = r"""
attributes:
  async:
    description: As in C(kubernetes.core.k8s).
    support: none
  check_mode:
    description: Makes a dry run, and does not wait.
    support: full
  diff_mode:
    description: Shows what the write has changed.
    support: full
author:
- The settled.k8s authors
description:
- Takes the options and the C(module_defaults) of C(kubernetes.core.k8s), and has
  that module do the write. It needs that collection, and its Python libraries on
  the host.
- With C(wait), it then waits as C(rollout_status) does, for the very objects that
  it has written or deleted.
- As in C(kubernetes.core), an object is written only once the workloads before it
  are ready, and deleted only once the objects before it are gone. A server-side dry
  run shows which of those stops are needed.
module: k8s
options:
  api_key:
    description: As in C(kubernetes.core.k8s).
    type: str
  api_version:
    aliases:
    - api
    - version
    description: As in C(kubernetes.core.k8s).
    type: str
  append_hash:
    description: As in C(kubernetes.core.k8s).
    type: bool
  apply:
    description: As in C(kubernetes.core.k8s).
    type: bool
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
    description: As in C(kubernetes.core.k8s).
    type: path
  client_cert:
    aliases:
    - cert_file
    description: As in C(kubernetes.core.k8s).
    type: path
  client_key:
    aliases:
    - key_file
    description: As in C(kubernetes.core.k8s).
    type: path
  context:
    description: As in C(kubernetes.core.k8s).
    type: str
  continue_on_error:
    description: As in C(kubernetes.core.k8s).
    type: bool
  delete_all:
    aliases:
    - all
    description: As in C(kubernetes.core.k8s).
    type: bool
  delete_options:
    description: As in C(kubernetes.core.k8s).
    type: dict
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
  force:
    description: As in C(kubernetes.core.k8s).
    type: bool
  generate_name:
    description: As in C(kubernetes.core.k8s).
    type: str
  grace:
    default: 60
    description: How long a fault that could heal may last. Another target that is
      starting holds this clock for a while.
    type: raw
  hidden_fields:
    description: As in C(kubernetes.core.k8s).
    elements: str
    type: list
  host:
    description: As in C(kubernetes.core.k8s).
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
  impersonate_groups:
    description: As in C(kubernetes.core.k8s).
    elements: str
    type: list
  impersonate_user:
    description: As in C(kubernetes.core.k8s).
    type: str
  include:
    choices:
    - logs
    description: C(logs) returns the last C(log_lines) of each Job's containers, on
      success too.
    elements: str
    type: list
  kind:
    description: As in C(kubernetes.core.k8s).
    type: str
  kubeconfig:
    description: As in C(kubernetes.core.k8s).
    type: raw
  label_selectors:
    description: As in C(kubernetes.core.k8s).
    elements: str
    type: list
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
  merge_type:
    description: As in C(kubernetes.core.k8s).
    elements: str
    type: list
  min_endpoints:
    default: 0
    description: A Service must have this many ready endpoints.
    type: int
  min_replicas:
    default: 0
    description: A workload that is scaled below this is not ready.
    type: int
  name:
    description: As in C(kubernetes.core.k8s).
    type: str
  namespace:
    description: As in C(kubernetes.core.k8s).
    type: str
  no_proxy:
    description: As in C(kubernetes.core.k8s).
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
    description: As in C(kubernetes.core.k8s).
    type: str
  persist_config:
    description: As in C(kubernetes.core.k8s).
    type: bool
  progress:
    default: true
    description: Show progress on the console, and a short report on failure. Never
      under C(no_log) or C(async), or from a bare C(library/). The result has C(report)
      in any case. Also from C(SETTLED_PROGRESS).
    type: bool
  proxy:
    description: As in C(kubernetes.core.k8s).
    type: str
  proxy_headers:
    description: As in C(kubernetes.core.k8s).
    type: dict
  ready_when:
    description: CEL that replaces the kind's rule, such as C(status.phase == 'Done').
      The object's top-level fields are the variables. C(compareVersions(a, b)) gives
      -1, 0 or 1.
    type: str
  resource_definition:
    aliases:
    - definition
    - inline
    description: As in C(kubernetes.core.k8s).
    type: raw
  rules:
    description: 'Your own rules for kinds: a list of C({apiVersion, kind, current,
      inProgress, failed}) in CEL, as in Flux''s C(healthCheckExprs), or the path
      of a YAML file of one.'
    type: raw
  server_side_apply:
    description: As in C(kubernetes.core.k8s).
    type: dict
  sources:
    default: true
    description: Look at where an object's changes come from, such as an ImageStream
      or a GitRepository. One that it has yet to take up holds it back, and one that
      has failed is the cause.
    type: bool
  src:
    description: As in C(kubernetes.core.k8s).
    type: path
  stable_for:
    description: How long a target must stay ready, without a restart. Without it,
      a container that has no readiness probe must have been up for 15 s, or longer
      if it has a liveness probe or has crashed.
    type: raw
  state:
    choices:
    - present
    - absent
    - patched
    description: As in C(kubernetes.core.k8s).
    type: str
  strict:
    default: false
    description: An object whose status nothing can interpret is C(Unverifiable),
      where otherwise it passes with a warning.
    type: bool
  template:
    description: As in C(kubernetes.core.k8s).
    type: raw
  username:
    description: As in C(kubernetes.core.k8s).
    type: str
  validate:
    description: As in C(kubernetes.core.k8s).
    type: dict
  validate_certs:
    aliases:
    - verify_ssl
    description: As in C(kubernetes.core.k8s).
    type: bool
  wait:
    default: false
    description: Wait until the objects are ready, or gone. Without it, and in check
      mode, the other options of the wait do nothing.
    type: bool
  wait_condition:
    description: As in C(rollout_status), for every object. It is ignored without
      a C(type), and for a deletion.
    suboptions:
      reason:
        description: The reason that it must give.
        type: str
      status:
        default: "True"
        description: C(True), C(False) or C(Unknown).
        type: str
      type:
        description: The condition's type.
        type: str
    type: dict
  wait_for_old_pods:
    default: false
    description: Also wait until the pods that an update or a scale-down has deleted
      are gone.
    type: bool
  wait_sleep:
    default: 5
    description: The seconds between a workload's rollout and a later object that
      may need its webhook or its CRDs.
    type: int
  wait_timeout:
    aliases:
    - timeout
    default: 120
    description: 'How long each wait may take: one between two objects, or the last,
      which is for all.'
    type: raw
requirements:
- kubernetes.core
seealso:
- module: kubernetes.core.k8s
- module: settled.k8s.rollout_status
short_description: Write objects as kubernetes.core.k8s does, and wait for their rollout
version_added: 1.2.0
"""

EXAMPLES = r"""
- name: Apply a manifest, and wait for it
  settled.k8s.k8s:
    src: shop.yml
    namespace: shop
    apply: true
    wait: true
    wait_timeout: 300

- name: Change an image, and give a fault 30 seconds to heal
  settled.k8s.k8s:
    state: patched
    api_version: apps/v1
    kind: Deployment
    name: web
    namespace: shop
    definition:
      spec:
        template:
          spec:
            containers:
              - name: app
                image: "{{ web_image }}"
    wait: true
    grace: 30
  register: web

- name: Delete a Job, and wait until it and its pods are gone
  settled.k8s.k8s:
    state: absent
    api_version: batch/v1
    kind: Job
    name: old-migration
    namespace: shop
    delete_options:
      propagationPolicy: Foreground
    wait: true
"""

RETURN = r"""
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
  returned: after a wait
  type: dict
duration:
  description: The seconds that it was waited for.
  returned: for one object, with wait
  type: int
elapsed:
  description: The seconds that the answer took.
  returned: after a wait
  type: float
error:
  description: The C(msg) and the C(reason) of a write or a wait that has failed.
  returned: for one object, with continue_on_error
  type: dict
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
method:
  description: C(create), C(update), C(apply), C(replace) or C(delete).
  returned: for one object
  type: str
msg:
  description: The answer and its cause, for people.
  returned: after a wait
  type: str
reason:
  description: Why it is not ready, such as C(CrashLoop). Empty if it is.
  returned: after a wait
  type: str
report:
  description: The console's report, line by line. Empty if all is ready.
  returned: after a wait
  type: list
result:
  description: The object, as it is after the wait. For several, C(results) has an
    entry for each that was written, with its C(changed), C(method), C(result), C(diff),
    C(duration) and C(error).
  returned: if anything was written
  type: dict
state:
  description: C(ready), C(progressing) or C(failed).
  returned: after a wait
  type: str
targets:
  description: The answer for each object, as from C(rollout_status).
  returned: after a wait
  type: list
timed_out:
  description: Whether the timeout ended the wait.
  returned: after a wait
  type: bool
"""

from ansible_collections.settled.k8s.plugins.module_utils.launch import launch

ARGUMENT_SPEC = {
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
    "append_hash": {
        "type": "bool"
    },
    "apply": {
        "type": "bool"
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
        "type": "str"
    },
    "continue_on_error": {
        "type": "bool"
    },
    "delete_all": {
        "aliases": [
            "all"
        ],
        "type": "bool"
    },
    "delete_options": {
        "type": "dict"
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
    "force": {
        "type": "bool"
    },
    "generate_name": {
        "type": "str"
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
    "impersonate_groups": {
        "elements": "str",
        "type": "list"
    },
    "impersonate_user": {
        "type": "str"
    },
    "include": {
        "choices": [
            "logs"
        ],
        "elements": "str",
        "type": "list"
    },
    "kind": {
        "type": "str"
    },
    "kubeconfig": {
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
    "max_unavailable": {
        "default": "0",
        "type": "str"
    },
    "merge_type": {
        "elements": "str",
        "type": "list"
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
        "type": "dict"
    },
    "ready_when": {
        "type": "str"
    },
    "resource_definition": {
        "aliases": [
            "definition",
            "inline"
        ],
        "type": "raw"
    },
    "rules": {
        "type": "raw"
    },
    "server_side_apply": {
        "type": "dict"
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
            "present",
            "absent",
            "patched"
        ],
        "type": "str"
    },
    "strict": {
        "default": False,
        "type": "bool"
    },
    "template": {
        "type": "raw"
    },
    "username": {
        "type": "str"
    },
    "validate": {
        "type": "dict"
    },
    "validate_certs": {
        "aliases": [
            "verify_ssl"
        ],
        "type": "bool"
    },
    "wait": {
        "default": False,
        "type": "bool"
    },
    "wait_condition": {
        "options": {
            "reason": {
                "type": "str"
            },
            "status": {
                "default": "True",
                "type": "str"
            },
            "type": {
                "type": "str"
            }
        },
        "type": "dict"
    },
    "wait_for_old_pods": {
        "default": False,
        "type": "bool"
    },
    "wait_sleep": {
        "default": 5,
        "type": "int"
    },
    "wait_timeout": {
        "aliases": [
            "timeout"
        ],
        "default": 120,
        "type": "raw"
    }
}


def main() -> None:
    """Run the binary for an async task, or check the arguments for a linter."""
    launch("k8s", ARGUMENT_SPEC)


if __name__ == "__main__":
    main()
