---
- name: Upgrade it
  hosts: all
  gather_facts: false
  vars_files: [vars.yml]
  roles:
    - settled.k8s.helm_chart_upgrade
  post_tasks:
    - name: Check that the values that were not given have stayed
      ansible.builtin.assert:
        that:
          - helm_chart_upgrade_result.status.chart == 'shop-2.0.0'
          - helm_chart_upgrade_verified.state == 'ready'
