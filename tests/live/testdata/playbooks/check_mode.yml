---
- name: Wait for what a dry run has not made
  hosts: localhost
  gather_facts: false
  module_defaults:
    settled.k8s.rollout_status: {namespace: "{{ test_namespace }}"}
    settled.k8s.helm_release_state: {namespace: "{{ test_namespace }}"}
  tasks:
    - name: Look once at objects
      settled.k8s.rollout_status: "{{ item.given }}" # noqa: args[module]
      register: look
      failed_when: look is failed or look.reason != item.reason or look.timed_out
      loop:
        - {given: {name: deploy/new}, reason: NotFound}
        - {given: {name: deploy/new, namespace: not-made-yet}, reason: NotFound}
        - {given: {name: deploy/held}, reason: Paused}
        - {given: {name: deploy/held, state: absent}, reason: StillExists}
        - {given: {kind: Pod, label_selectors: [app=new], stable_for: 1h}, reason: NotFound}
        - {given: {name: sprocket/new}, reason: UnknownKind}
        - {given: {name: sprocket/new, api_version: example.test/v1}, reason: UnknownKind}
        - {given: {kind: Node, kubeconfig: /not/written/yet, wait_for_cluster: true}, reason: Unreachable}
        - {given: {name: sa/default, wait_for_cluster: true, stable_for: 1h}, reason: ""}

    - name: Look once at a release
      settled.k8s.helm_release_state: {name: new, chart_version: 1.0.0, on_failure: rollback}
      register: release
      failed_when: release is failed or release.phase != 'absent'

    - name: Look once in a role
      ansible.builtin.import_role: {name: settled.k8s.cluster_api_wait}
      vars: {cluster_api_wait_providers: [not-installed-yet]}

    - name: Still refuse a mistake
      settled.k8s.rollout_status: {name: deploy/New}
      register: mistake
      ignore_errors: true

    - name: Wait, if the task is taken out of check mode
      settled.k8s.rollout_status: {name: deploy/new, timeout: 1}
      check_mode: false
      register: waited
      ignore_errors: true

    - name: Compare the last two
      ansible.builtin.assert:
        that: [mistake.reason == 'InvalidArguments', waited.timed_out]
