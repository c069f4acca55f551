---
- name: "Write the statuses: {{ case.name }}"
  ansible.builtin.command:
    cmd: kubectl patch {{ item.key }} --subresource=status --type=merge --patch-file=/dev/stdin
    stdin: "status: {{ item.value | to_json }}"
  loop: "{{ case.statuses | default({}) | dict2items }}"
  changed_when: true

- name: Wait
  ansible.builtin.import_role:
    name: settled.k8s.openshift_cluster_wait
  vars:
    openshift_cluster_wait_timeout: "{{ case.timeout | default(4) }}"
  ignore_errors: true # noqa: ignore-errors

- name: Check what holds the wait back
  ansible.builtin.assert:
    that:
      - openshift_cluster_wait_result is failed
      - >-
        openshift_cluster_wait_result.targets | rejectattr('state', 'eq', 'ready')
        | map(attribute='name') | unique | sort == case.held
    fail_msg: "{{ openshift_cluster_wait_result.msg }}"
