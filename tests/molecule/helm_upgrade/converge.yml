---
- name: Unlock and upgrade
  hosts: all
  gather_facts: false
  roles:
    - role: settled.k8s.helm_upgrade
      helm_upgrade_name: shop
      helm_upgrade_namespace: "{{ test_namespace }}"
      helm_upgrade_chart_ref: "{{ test_charts }}/shop-2.0.0.tgz"
      helm_upgrade_values: {image: "{{ test_image }}:1.36"}
      helm_upgrade_repair: rollback
      helm_upgrade_stale_after: 1
  post_tasks:
    - name: Check that it came after the rollback
      ansible.builtin.assert:
        that:
          - helm_upgrade_result.status.revision == '4'
          - helm_upgrade_result.phase == 'ready'
