---
- name: Wait with openshift-ansible's variables
  hosts: all
  gather_facts: false
  environment:
    KUBECONFIG: /nonexistent
  vars:
    openshift:
      common:
        config_base: "{{ molecule_ephemeral_directory }}/origin"
    openshift_hosted_routers:
      - namespace: "{{ test_namespace }}"
        stats_port: 1936
      - name: router-internal
        namespace: "{{ test_namespace }}"
        edits: [{key: spec.strategy.rollingParams.intervalSeconds, value: 1}]
    openshift_hosted_registry_namespace: "{{ test_namespace }}"
  roles:
    - settled.k8s.openshift_hosted_wait
  post_tasks:
    - name: Check that all three were waited for
      ansible.builtin.assert:
        that:
          - openshift_hosted_wait_result.targets | map(attribute='name') | list == ['router', 'router-internal', 'docker-registry']
          - openshift_hosted_wait_result.targets | map(attribute='phase') | unique | list == ['Complete']
