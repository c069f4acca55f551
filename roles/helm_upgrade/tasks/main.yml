---
- name: Wait until no operation holds the release
  settled.k8s.helm_step:
    <<: &release
      name: "{{ helm_upgrade_name }}"
      namespace: "{{ helm_upgrade_namespace }}"
      kubeconfig: "{{ helm_upgrade_kubeconfig }}"
      context: "{{ helm_upgrade_context }}"
      timeout: "{{ helm_upgrade_timeout }}"
      artifacts_dir: "{{ helm_upgrade_artifacts_dir }}"
    state: unlocked
    repair: "{{ helm_upgrade_repair }}"
    stale_after: "{{ helm_upgrade_stale_after }}"
    allow_uninstall: "{{ helm_upgrade_allow_uninstall }}"
  register: helm_upgrade_unlocked

- name: Run Helm if anything has changed, and wait for that revision
  settled.k8s.helm_step:
    <<: *release
    state: deployed
    grace: "{{ helm_upgrade_grace }}"
    on_failure: "{{ helm_upgrade_on_failure }}"
    include: "{{ helm_upgrade_include | default(omit) }}"
    helm:
      chart_ref: "{{ helm_upgrade_chart_ref }}"
      chart_version: "{{ helm_upgrade_chart_version }}"
      chart_repo_url: "{{ helm_upgrade_chart_repo_url }}"
      release_values: "{{ helm_upgrade_values }}"
      values_files: "{{ helm_upgrade_values_files }}"
      create_namespace: "{{ helm_upgrade_create_namespace }}"
      binary_path: "{{ helm_upgrade_binary_path }}"
      no_log: "{{ helm_upgrade_no_log }}"
      set_values: "{{ helm_upgrade_set_values | default(omit) }}"
      post_renderer: "{{ helm_upgrade_post_renderer | default(omit) }}"
      skip_crds: "{{ helm_upgrade_skip_crds | default(omit) }}"
      dependency_update: "{{ helm_upgrade_dependency_update | default(omit) }}"
      update_repo_cache: "{{ helm_upgrade_update_repo_cache | default(omit) }}"
      disable_hook: "{{ helm_upgrade_disable_hook | default(omit) }}"
      timeout: "{{ helm_upgrade_hook_timeout | default(omit) }}"
      force: "{{ helm_upgrade_force | default(omit) }}"
      history_max: "{{ helm_upgrade_history_max | default(omit) }}"
      reuse_values: "{{ helm_upgrade_reuse_values | default(omit) }}"
      reset_then_reuse_values: "{{ helm_upgrade_reset_then_reuse_values | default(omit) }}"
      reset_values: "{{ helm_upgrade_reset_values | default(omit) }}"
      insecure_skip_tls_verify: "{{ helm_upgrade_insecure_skip_tls_verify | default(omit) }}"
      plain_http: "{{ helm_upgrade_plain_http | default(omit) }}"
      take_ownership: "{{ helm_upgrade_take_ownership | default(omit) }}"
      skip_schema_validation: "{{ helm_upgrade_skip_schema_validation | default(omit) }}"
      server_side: "{{ helm_upgrade_server_side | default(omit) }}"
      force_conflicts: "{{ helm_upgrade_force_conflicts | default(omit) }}"
  register: helm_upgrade_result
