---
- name: Upgrade the HelmChart
  module_defaults:
    group/settled.k8s.roles: "{{ _helm_chart_upgrade_connection }}"
  block:
    - name: Look for its release
      settled.k8s.helm_release_state:
        source: helmchart
        name: "{{ helm_chart_upgrade_name }}"
        namespace: "{{ helm_chart_upgrade_namespace }}"
        state: unlocked
        wait: false
      register: _helm_chart_upgrade_managed

    - name: Read the HelmChart
      kubernetes.core.k8s_info:
        api_version: helm.cattle.io/v1
        kind: HelmChart
        name: "{{ helm_chart_upgrade_name }}"
        namespace: "{{ helm_chart_upgrade_namespace }}"
      no_log: "{{ helm_chart_upgrade_no_log }}"
      failed_when: false
      register: _helm_chart_upgrade_found

    - name: Stop if it could not be read
      ansible.builtin.fail:
        msg: "Cannot read the HelmChart: {{ _helm_chart_upgrade_found.msg | settled.k8s.mask_values([]) }}"
      when: _helm_chart_upgrade_found.resources is not defined

    # With this source the module finds its cluster as kubernetes.core.k8s does, and not as Helm does.
    - name: Look for a release that has no HelmChart yet
      settled.k8s.helm_release_state:
        source: helmchart
        name: "{{ helm_chart_upgrade_name }}"
        namespace: "{{ helm_chart_upgrade_target_namespace or helm_chart_upgrade_namespace }}"
        state: unlocked
        wait: false
        include: [values]
      when: not _helm_chart_upgrade_exists
      no_log: "{{ helm_chart_upgrade_no_log }}"
      register: _helm_chart_upgrade_before

    - name: Decide whether to skip a release that is not installed
      ansible.builtin.set_fact:
        helm_chart_upgrade_skipped: >-
          {{ helm_chart_upgrade_skip_if_absent | bool
             and (_helm_chart_upgrade_managed if _helm_chart_upgrade_exists else _helm_chart_upgrade_before).status is none }}

    - name: Change it, wait and verify
      ansible.builtin.import_tasks: upgrade.yml
      when: not helm_chart_upgrade_skipped
