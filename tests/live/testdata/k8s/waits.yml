---
- name: What the wait adds
  hosts: localhost
  gather_facts: false
  vars_files: [vars.yml]
  module_defaults:
    group/k8s:
      namespace: "{{ test_namespace }}"
    settled.k8s.k8s:
      wait: true
      grace: 2
  tasks:
    - name: Write a workload, and what comes after it
      settled.k8s.k8s:
        definition: "{{ query('ansible.builtin.vars', 'config', 'web', 'service') | map('to_json') | join(separator) }}"
      vars: {separator: "\n---\n"}
      register: first

    - name: The Service was written once the Deployment was ready, which the result shows
      ansible.builtin.assert:
        that:
          - first.result.results[1].result.status.availableReplicas == 1
          - first.result.results[1].result.metadata.resourceVersion | int < first.result.results[2].result.metadata.resourceVersion | int
          - first.targets | map(attribute='state') | list == ['ready'] * 3

    - name: Change the configuration, and mistype the selector
      settled.k8s.k8s:
        definition: ["{{ config }}", "{{ web }}", "{{ service }}"]
      vars: {mode: second, selected: wob}
      register: together
      failed_when: together.reason != 'NotServing' or together is not changed

    - name: Roll out a bad image, before a switch of the Service
      settled.k8s.k8s:
        definition: ["{{ config }}", "{{ web }}", "{{ service }}"]
        artifacts_dir: evidence
      vars: {mode: second, image: "{{ test_bad_image }}"}
      diff: true
      register: broken
      ignore_errors: true

    - name: The failure has stopped the write, and says what was written
      ansible.builtin.assert:
        that:
          - broken is failed and broken is changed and broken.reason == 'ImagePullFailed'
          - broken.result.results | map(attribute='changed') | list == [false, true]
          - broken.result.results[1].diff.after.spec.template.spec.containers[0].image == test_bad_image
          - broken.result.results[1].result.status.observedGeneration == 2
          - "'come later: 1 of 3 objects' in broken.msg"

    - name: Go on past a failed wait
      settled.k8s.k8s:
        definition: ["{{ web }}", "{{ service }}"]
        continue_on_error: true
      vars: {image: "{{ test_bad_image }}"}
      register: onward
      failed_when: >-
        onward is failed or onward.result.results[0].error.reason != 'ImagePullFailed'
        or onward.result.results[1] is not changed or 'error' in onward.result.results[1]

    - name: Fail a write that comes after a workload
      settled.k8s.k8s:
        definition: ["{{ web }}", {apiVersion: no.such.test/v1, kind: Thing, metadata: {name: a}}]
        wait_sleep: 1
      register: halfway
      failed_when: "'Failed to find' not in halfway.msg or halfway is not changed or halfway.result.results | length != 1"

    - name: Give the wait a bad option
      settled.k8s.k8s:
        definition: {kind: ConfigMap, metadata: {name: never}}
        max_unavailable: some
      register: refused
      failed_when: refused.reason != 'InvalidArguments' or refused is changed

    - name: Write a CRD, its resource with a finalizer, and a vaulted Secret
      settled.k8s.k8s:
        src: custom.yml
        hidden_fields: [data]
      register: custom
      failed_when: custom is failed or custom.result.results | map(attribute='method') | list != ['create'] * 3

    - name: Delete the resource, which nothing lets go, and then the Secret
      settled.k8s.k8s:
        state: absent
        definition:
          - {apiVersion: "{{ test_namespace }}.test/v1", kind: Latch, metadata: {name: held}}
          - {kind: Secret, metadata: {name: vaulted}}
        wait_timeout: 2
      register: held
      failed_when: held.reason != 'Terminating' or held is not changed or held.result.results | length != 1

    - name: Hide a failure
      settled.k8s.k8s:
        definition: "{{ web }}"
      vars: {app: hidden-name, image: "{{ test_bad_image }}"}
      no_log: true
      register: hidden
      failed_when: hidden.reason != 'ImagePullFailed'

    - name: Ask for async
      settled.k8s.k8s:
        definition: "{{ config }}"
      async: 60
      register: background
      failed_when: "'does not support async' not in background.msg"
