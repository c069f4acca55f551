---
- name: Nothing from the cluster is shown under no_log
  hosts: all
  gather_facts: false
  tasks:
    - name: Wait in the background
      settled.k8s.rollout_status:
        name: job/web
        namespace: "{{ test_namespace }}"
      async: 60
      poll: 1
      no_log: true
      ignore_errors: true
      register: test_result

    - name: Check that the result still has the cause
      ansible.builtin.assert:
        that:
          - test_result.reason == 'JobFailed'
          - "'refused' in test_result.targets[0].msg"
