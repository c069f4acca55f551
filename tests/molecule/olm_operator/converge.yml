---
- name: Install a version that is not the channel's latest
  hosts: all
  gather_facts: false
  vars_files: [vars.yml]
  environment:
    KUBECONFIG: /nonexistent
  roles:
    - role: settled.k8s.olm_operator
      olm_operator_kubeconfig: "{{ lookup('ansible.builtin.env', 'KUBECONFIG') }}"
      olm_operator_version: 1.0.0
      olm_operator_target_namespaces: ["{{ test_namespace }}"]
      olm_operator_config: {nodeSelector: {kubernetes.io/os: linux}}
  post_tasks:
    - name: Check that it runs, and that nothing else was approved
      ansible.builtin.assert:
        that:
          - olm_operator_result.state == 'ready'
          - approved == ['demo.v1.0.0']
          - objects | map(attribute='spec') | list == [group, subscription]
      vars:
        group: {targetNamespaces: ["{{ test_namespace }}"]}
        subscription:
          name: demo
          channel: stable
          source: catalog
          sourceNamespace: openshift-marketplace
          startingCSV: demo.v1.0.0
          installPlanApproval: Manual
          config: {nodeSelector: {kubernetes.io/os: linux}}
