---
# The context elsewhere leads to a server that refuses everything. A task fails if its write or its wait goes there.
- name: The write and the wait go to one cluster
  hosts: all
  gather_facts: false
  vars_files: [vars.yml]
  module_defaults:
    group/settled.k8s.k8s:
      namespace: "{{ test_namespace }}"
      context: elsewhere
      wait_timeout: 60
    kubernetes.core.k8s:
      context: null
      wait: true
  environment:
    KUBECONFIG: "{{ playbook_dir }}/files/elsewhere:{{ playbook_dir }}/files/here"
    K8S_AUTH_KUBE_CONTEXT: elsewhere
  tasks:
    - name: Of several files, the last names the context
      settled.k8s.k8s:
        src: "{{ playbook_dir }}/files/shop.yml"
      register: listed
      failed_when: listed.state != 'ready' or listed.targets | length != 4

    - name: An empty argument hides its variable
      settled.k8s.k8s:
        definition: "{{ config }}"
        kubeconfig: ""
      environment:
        K8S_AUTH_KUBECONFIG: "{{ playbook_dir }}/files/elsewhere"
      register: blank
      failed_when: blank.state != 'ready'

    - name: An argument beats the module's default, although it is the same as the group's
      settled.k8s.k8s:
        definition: "{{ config }}"
        context: elsewhere
      register: stated
      failed_when: stated is not failed

    - name: A vaulted file in a list
      settled.k8s.k8s:
        definition: "{{ config }}"
        kubeconfig: elsewhere:here.vault
      when: inventory_hostname == 'localhost'
      register: vaulted
      failed_when: vaulted.state != 'ready'

    - name: A dict, and a user who may write a workload and not look at it
      settled.k8s.k8s:
        definition: {apiVersion: apps/v1, kind: Deployment, metadata: {generateName: blind-}, spec: "{{ web.spec }}"}
        kubeconfig: "{{ lookup('ansible.builtin.file', 'here') | from_yaml }}"
        impersonate_user: blind
      vars: {app: blind}
      register: blind
      failed_when: blind.reason != 'Forbidden' or blind is not changed
