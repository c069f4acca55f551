---
- name: Upgrade
  ansible.builtin.import_role:
    name: settled.k8s.helm_upgrade
  ignore_errors: true # noqa: ignore-errors

- name: Check that the release's failure is reported
  ansible.builtin.assert:
    that:
      - helm_upgrade_result is failed
      - helm_upgrade_result.reason == 'ReleaseFailed'
