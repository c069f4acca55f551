---
# The test gives the role's variables, and reads the last line.
- name: Run the role once
  hosts: all
  gather_facts: false
  tasks:
    - name: Upgrade
      ansible.builtin.import_role: {name: settled.k8s.helm_upgrade}
      timeout: "{{ test_timeout | default(0) }}"
      ignore_errors: true # noqa: ignore-errors

    - name: Hand the result to the test
      ansible.builtin.debug:
        msg: "result:{{ helm_upgrade_result | dict2items | rejectattr('key', 'eq', 'exception') | items2dict | to_json | b64encode }}"
