---
- name: Check mode, and a release that is not installed
  hosts: all
  gather_facts: false
  vars_files: [vars.yml]
  tasks:
    - name: Plan another upgrade
      ansible.builtin.import_role:
        name: settled.k8s.helm_chart_upgrade
      vars:
        helm_chart_upgrade_version: 3.0.0
      check_mode: true

    - name: Look at the HelmChart
      settled.k8s.rollout_status:
        name: helmchart/shop
        namespace: "{{ test_namespace }}"
        expect: [{path: .spec.version, equals: 2.0.0}]
        wait: false
      register: unchanged

    - name: Check that a change was planned, and not made
      ansible.builtin.assert:
        that:
          - helm_chart_upgrade_result is skipped
          - unchanged.state == 'ready'

    - name: Upgrade what is not installed
      ansible.builtin.import_role:
        name: settled.k8s.helm_chart_upgrade
      vars:
        helm_chart_upgrade_name: absent
        helm_chart_upgrade_skip_if_absent: true

    - name: Check that it was skipped
      ansible.builtin.assert:
        that: helm_chart_upgrade_skipped
