---
# One step towards the version. OLM plans an upgrade only after the one before it, so this file includes itself.
- name: Wait for a plan, or for OLM to object
  ansible.builtin.import_tasks: await.yml
  vars:
    _olm_operator_until: "{{ _olm_operator_decided }} || {{ _olm_operator_objects }}"

# OLM objects for a few seconds in a healthy upgrade too, and while a new catalog starts.
- name: Give an objection its grace
  when: not (_olm_operator_reached or _olm_operator_offered)
  ansible.builtin.include_tasks: await.yml
  vars:
    _olm_operator_until: "{{ _olm_operator_decided }} || !{{ _olm_operator_objects }}"
    _olm_operator_patience: "{{ olm_operator_grace }}"

- name: Wait for a plan, now that it is withdrawn
  when: not (_olm_operator_reached or _olm_operator_offered)
  ansible.builtin.include_tasks: await.yml
  vars:
    _olm_operator_until: "{{ _olm_operator_decided }}"

- name: Take the step that OLM has planned
  when: _olm_operator_offered and not _olm_operator_reached # in check mode, there may be no plan yet
  ansible.builtin.include_tasks: approve.yml
