---
# OLM fills a plan in before a Subscription refers to it.
- name: Read the InstallPlan
  kubernetes.core.k8s_info:
    api_version: operators.coreos.com/v1alpha1
    kind: InstallPlan
    name: "{{ _olm_operator_status.installPlanRef.name }}"
    namespace: "{{ olm_operator_namespace }}"
  register: _olm_operator_plans

- name: Stop if it does more than was asked for
  ansible.builtin.fail:
    msg: >-
      Stopped at the InstallPlan {{ _olm_operator_status.installPlanRef.name }} in {{ olm_operator_namespace }}:
      {{ _olm_operator_refusal }}
  when: _olm_operator_refusal is truthy

- name: Approve it
  kubernetes.core.k8s:
    state: patched
    merge_type: [merge]
    definition:
      apiVersion: operators.coreos.com/v1alpha1
      kind: InstallPlan
      metadata:
        name: "{{ _olm_operator_plan.metadata.name }}"
        namespace: "{{ olm_operator_namespace }}"
      spec: {approved: true}
  when: not _olm_operator_plan.spec.approved

- name: Go on from there
  when: not _olm_operator_checking
  block:
    - name: Wait for all that it installs
      settled.k8s.rollout_status:
        api_version: operators.coreos.com/v1alpha1
        namespace: "{{ olm_operator_namespace }}"
        targets: "{{ _olm_operator_step_targets }}"
        timeout: "{{ olm_operator_timeout }}"
        grace: "{{ olm_operator_grace }}"
        artifacts_dir: "{{ olm_operator_artifacts_dir | default(omit, true) }}"
      register: olm_operator_result

    - name: Look for the next step
      ansible.builtin.include_tasks: advance.yml
