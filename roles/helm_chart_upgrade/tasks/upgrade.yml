---
- name: Check that there is a chart to install
  ansible.builtin.assert:
    that: _helm_chart_upgrade_exists or helm_chart_upgrade_chart | length > 0
    fail_msg: >-
      There is no HelmChart {{ helm_chart_upgrade_name }} in {{ helm_chart_upgrade_namespace }}.
      Set helm_chart_upgrade_chart to create it, or helm_chart_upgrade_skip_if_absent.
    quiet: true

- name: Stop if its values cannot be merged
  ansible.builtin.fail:
    msg: The HelmChart's valuesContent {{ _helm_chart_upgrade_fault }}. Mend it, or set helm_chart_upgrade_reset_values.
  when:
    - _helm_chart_upgrade_fault | length > 0
    - not helm_chart_upgrade_reset_values | bool

# A failure is reported below, where no_log does not hide its cause.
- name: Set the version and the values
  kubernetes.core.k8s:
    merge_type: [merge]
    definition:
      apiVersion: helm.cattle.io/v1
      kind: HelmChart
      metadata:
        name: "{{ helm_chart_upgrade_name }}"
        namespace: "{{ helm_chart_upgrade_namespace }}"
      spec: "{{ _helm_chart_upgrade_change }}"
  no_log: "{{ helm_chart_upgrade_no_log }}"
  failed_when: false
  register: _helm_chart_upgrade_set

- name: Stop if that was refused
  ansible.builtin.fail:
    msg: >-
      Cannot change the HelmChart: {{ _helm_chart_upgrade_set.msg | default('')
      | settled.k8s.mask_values(_helm_chart_upgrade_private, [helm_chart_upgrade_name, helm_chart_upgrade_namespace]) }}
  when: _helm_chart_upgrade_set.result is not defined or _helm_chart_upgrade_set.error is defined

- name: Wait for its Job, its release and its pods
  settled.k8s.helm_release_state:
    source: helmchart
    name: "{{ helm_chart_upgrade_name }}"
    namespace: "{{ helm_chart_upgrade_namespace }}"
    chart_version: "{{ helm_chart_upgrade_version }}"
    app_version: "{{ helm_chart_upgrade_app_version }}"
    timeout: "{{ helm_chart_upgrade_timeout }}"
    grace: "{{ helm_chart_upgrade_grace }}"
    artifacts_dir: "{{ helm_chart_upgrade_artifacts_dir | default(omit, true) }}"
  when: not (_helm_chart_upgrade_managed.check_mode and _helm_chart_upgrade_set is changed)
  register: helm_chart_upgrade_result

- name: Verify that the component runs that version
  settled.k8s.rollout_status:
    namespace: "{{ helm_chart_upgrade_result.status.namespace }}"
    targets: "{{ helm_chart_upgrade_verify }}"
    timeout: "{{ helm_chart_upgrade_timeout }}"
    grace: "{{ helm_chart_upgrade_grace }}"
    artifacts_dir: "{{ helm_chart_upgrade_artifacts_dir | default(omit, true) }}"
  when:
    - helm_chart_upgrade_result is not skipped
    - helm_chart_upgrade_result.status is not none # in check mode, Helm may have yet to run
    - helm_chart_upgrade_verify | length > 0
  register: helm_chart_upgrade_verified
