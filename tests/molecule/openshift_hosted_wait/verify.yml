---
- name: A broken router fails the role
  hosts: all
  gather_facts: false
  environment:
    KUBECONFIG: /nonexistent
  module_defaults:
    group/settled.k8s.k8s:
      kubeconfig: "{{ lookup('ansible.builtin.env', 'KUBECONFIG') }}"
  tasks:
    - name: Wait for it
      ansible.builtin.import_role:
        name: settled.k8s.openshift_hosted_wait
      vars:
        openshift_hosted_routers: [{name: broken, namespace: "{{ test_namespace }}"}]
        openshift_hosted_manage_registry: false
        openshift_hosted_wait_grace: 1
      ignore_errors: true # noqa: ignore-errors

    - name: Check the reason
      ansible.builtin.assert:
        that:
          - openshift_hosted_wait_result.reason in ['InvalidImage', 'ImagePullFailed']
          - openshift_hosted_wait_result.targets | length == 1
