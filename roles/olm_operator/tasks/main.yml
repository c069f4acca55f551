---
- name: Check the version
  ansible.builtin.assert:
    that: not _olm_operator_csv or _olm_operator_version is match('[0-9]+[.][0-9]+[.][0-9]+([-+].+)?$')
    fail_msg: olm_operator_version must be a whole version, such as 1.2.0.
    quiet: true

- name: Check the approval
  ansible.builtin.assert:
    that: not _olm_operator_csv or olm_operator_approval != 'Automatic'
    fail_msg: With Automatic approval OLM would not stay at {{ _olm_operator_csv }}. Use Manual, or ask for no version.
    quiet: true

# ansible_check_mode does not show the keyword check_mode of a play, a block or a task.
- name: Find out whether this is check mode
  ansible.builtin.command: "true"
  changed_when: false
  register: _olm_operator_probe

- name: Install or upgrade the operator
  module_defaults:
    group/settled.k8s.roles: "{{ _olm_operator_connection }}"
  block:
    - name: Subscribe to it
      ansible.builtin.import_tasks: subscribe.yml

    - name: Approve its InstallPlans
      ansible.builtin.include_tasks: advance.yml
      when: _olm_operator_approval == 'Manual' and not (_olm_operator_checking and _olm_operator_unwritten)

    - name: Wait until it runs
      settled.k8s.rollout_status:
        namespace: "{{ olm_operator_namespace }}"
        api_version: operators.coreos.com/v1alpha1
        targets: "{{ _olm_operator_targets }}"
        timeout: "{{ olm_operator_timeout }}"
        grace: "{{ olm_operator_grace }}"
        artifacts_dir: "{{ olm_operator_artifacts_dir | default(omit, true) }}"
      when: not (_olm_operator_checking and (_olm_operator_unwritten or _olm_operator_unreached))
      register: olm_operator_result
