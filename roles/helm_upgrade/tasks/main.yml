---
- name: Upgrade the release
  module_defaults:
    group/settled.k8s.roles: "{{ _helm_upgrade_connection }}"
  block:
    - name: Wait until no operation holds the release
      settled.k8s.helm_release_state:
        name: "{{ helm_upgrade_name }}"
        namespace: "{{ helm_upgrade_namespace }}"
        state: unlocked
        repair: "{{ helm_upgrade_repair }}"
        stale_after: "{{ helm_upgrade_stale_after }}"
        allow_uninstall: "{{ helm_upgrade_allow_uninstall }}"
        timeout: "{{ helm_upgrade_timeout }}"
      register: helm_upgrade_unlocked

    # A failure is reported below, with its cause. In check mode a stuck release is still stuck, and Helm would refuse.
    - name: Run Helm
      kubernetes.core.helm:
        name: "{{ helm_upgrade_name }}"
        release_namespace: "{{ helm_upgrade_namespace }}"
        chart_ref: "{{ helm_upgrade_chart_ref }}"
        chart_version: "{{ helm_upgrade_chart_version | default(omit, true) }}"
        chart_repo_url: "{{ helm_upgrade_chart_repo_url | default(omit, true) }}"
        release_values: "{{ helm_upgrade_values }}"
        values_files: "{{ helm_upgrade_values_files }}"
        create_namespace: "{{ helm_upgrade_create_namespace }}"
        binary_path: "{{ helm_upgrade_binary_path | default(omit, true) }}"
      when: not (helm_upgrade_unlocked.check_mode and helm_upgrade_unlocked is changed)
      no_log: "{{ helm_upgrade_no_log }}"
      failed_when: false
      register: _helm_upgrade_helm

    - name: Look at what Helm has left
      settled.k8s.helm_release_state:
        name: "{{ helm_upgrade_name }}"
        namespace: "{{ helm_upgrade_namespace }}"
        state: unlocked
        wait: false
      register: _helm_upgrade_left

    - name: Stop if Helm failed without making a revision
      ansible.builtin.fail:
        msg: "Helm failed: {{ _helm_upgrade_helm.stderr | default(_helm_upgrade_helm.msg, true) }}"
      when:
        - _helm_upgrade_helm is not skipped
        - _helm_upgrade_helm.status is not defined
        - _helm_upgrade_left.status == helm_upgrade_unlocked.status or _helm_upgrade_left.phase != 'failed'

    # kubernetes.core.helm reports ok over a failed release whose chart and values are unchanged. This does not.
    - name: Wait for that revision and its workloads
      settled.k8s.helm_release_state:
        name: "{{ helm_upgrade_name }}"
        namespace: "{{ helm_upgrade_namespace }}"
        revision: "{{ _helm_upgrade_helm.status.revision | default(_helm_upgrade_left.status.revision) }}"
        on_failure: "{{ helm_upgrade_on_failure }}"
        timeout: "{{ helm_upgrade_timeout }}"
        grace: "{{ helm_upgrade_grace }}"
      when: not (helm_upgrade_unlocked.check_mode and (helm_upgrade_unlocked is changed or _helm_upgrade_helm is changed))
      register: helm_upgrade_result
