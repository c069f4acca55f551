---
- name: A failed release is never ok
  hosts: all
  gather_facts: false
  vars:
    helm_upgrade_name: shop
    helm_upgrade_namespace: "{{ test_namespace }}"
    helm_upgrade_chart_ref: "{{ test_charts }}/shop-2.0.0.tgz"
    helm_upgrade_values: {image: "{{ test_image }}:1.36", hook: pre-upgrade, hookScript: "false"}
  tasks:
    - name: Upgrade with a hook that fails, and then again
      ansible.builtin.include_tasks: fails.yml
      loop: [first, again]

    - name: Upgrade with a chart that does not render
      block:
        - name: Upgrade without an image
          ansible.builtin.import_role:
            name: settled.k8s.helm_upgrade
          vars:
            helm_upgrade_values: {image: ""}

        - name: Object if that passed
          ansible.builtin.fail:
      rescue:
        - name: Check that Helm's error is given
          ansible.builtin.assert:
            that: "'an image is required' in ansible_failed_result.msg"
