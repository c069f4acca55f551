---
- name: Wait for a cluster at rest
  hosts: all
  gather_facts: false
  environment:
    KUBECONFIG: /nonexistent
  roles:
    - role: settled.k8s.openshift_cluster_wait
      openshift_cluster_wait_kubeconfig: "{{ lookup('ansible.builtin.env', 'KUBECONFIG') }}"
      openshift_cluster_wait_stable_for: 2
      openshift_cluster_wait_timeout: 4m
  post_tasks:
    - name: Check that every kind was watched for the period
      ansible.builtin.assert:
        that:
          - openshift_cluster_wait_result.elapsed >= 2
          - >-
            openshift_cluster_wait_result.targets | map(attribute='kind') | unique | sort
            == ['ClusterOperator', 'ClusterVersion', 'MachineConfigPool', 'Node']
