---
- name: Upgrade a release that a killed Helm has left locked
  hosts: all
  gather_facts: false
  vars:
    helm_upgrade_name: shop
    helm_upgrade_namespace: "{{ test_namespace }}"
    helm_upgrade_chart_ref: "{{ test_chart }}"
    helm_upgrade_values: {database: true}
    helm_upgrade_stale_after: 1
  tasks:
    - name: By default nothing is repaired
      block:
        - name: Upgrade
          ansible.builtin.import_role:
            name: settled.k8s.helm_upgrade

        - name: Object if that passed
          ansible.builtin.fail:
      rescue:
        - name: Check the reason and the way out
          ansible.builtin.assert:
            that:
              - helm_upgrade_unlocked is not changed
              - helm_upgrade_unlocked.reason == 'ReleaseStuck'
              - helm_upgrade_unlocked.msg is search('helm_upgrade_repair. rollback')

    - name: Upgrade with the repair turned on
      ansible.builtin.import_role:
        name: settled.k8s.helm_upgrade
      vars:
        helm_upgrade_repair: rollback
