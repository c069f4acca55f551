---
- name: Follow the Subscription
  settled.k8s.rollout_status:
    api_version: operators.coreos.com/v1alpha1
    kind: Subscription
    name: "{{ _olm_operator_name }}"
    namespace: "{{ olm_operator_namespace }}"
    rules:
      - apiVersion: operators.coreos.com/v1alpha1
        kind: Subscription
        current: "{{ _olm_operator_until }}"
        message: "{{ _olm_operator_complaint }}"
    include: [resources]
    # A failure prints the result, and spec.config may hold a password.
    hidden_fields: [spec, metadata.annotations]
    timeout: "{{ _olm_operator_patience | default(olm_operator_timeout) }}"
    artifacts_dir: "{{ olm_operator_artifacts_dir | default(omit, true) }}"
  register: olm_operator_result

- name: Note how far it is
  ansible.builtin.set_fact:
    _olm_operator_status: "{{ olm_operator_result.resources[0].status | default({}) }}"
