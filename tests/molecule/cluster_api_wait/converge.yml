---
- name: Wait for all providers
  hosts: all
  gather_facts: false
  roles:
    - role: settled.k8s.cluster_api_wait
      cluster_api_wait_min_count: 2
  post_tasks:
    - name: Check that both were waited for
      ansible.builtin.assert:
        that: cluster_api_wait_result.targets | selectattr('namespace', 'eq', test_namespace) | map(attribute='name') | sort == ['capd', 'capi']
