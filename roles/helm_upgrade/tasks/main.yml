---
# module_defaults and variables that reach only Helm, or only the modules, would send them to different clusters.
- name: Choose one cluster for Helm and the modules
  settled.k8s.helm_connection:
    kubeconfig: "{{ helm_upgrade_kubeconfig }}"
    context: "{{ helm_upgrade_context }}"
  no_log: true
  register: _helm_upgrade_cluster

- name: Stop if they were given different ones
  ansible.builtin.fail:
    msg: >-
      module_defaults give kubernetes.core.helm and settled.k8s.helm_release_state different values for:
      {{ _helm_upgrade_cluster.disputed | join(', ') }}. Set them once, for group/settled.k8s.k8s.
  when: _helm_upgrade_cluster.disputed | length > 0

- name: Wait until no operation holds the release
  settled.k8s.helm_release_state:
    <<: &connection
      kubeconfig: "{{ _helm_upgrade_cluster.connection.kubeconfig | default(omit) }}"
      context: "{{ _helm_upgrade_cluster.connection.context | default(omit) }}"
      host: "{{ _helm_upgrade_cluster.connection.host | default(omit) }}"
      api_key: "{{ _helm_upgrade_cluster.connection.api_key | default(omit) }}"
      ca_cert: "{{ _helm_upgrade_cluster.connection.ca_cert | default(omit) }}"
      validate_certs: "{{ _helm_upgrade_cluster.connection.validate_certs | default(omit) }}"
    name: "{{ helm_upgrade_name }}"
    namespace: "{{ helm_upgrade_namespace }}"
    state: unlocked
    repair: "{{ helm_upgrade_repair }}"
    stale_after: "{{ helm_upgrade_stale_after }}"
    allow_uninstall: "{{ helm_upgrade_allow_uninstall }}"
    timeout: "{{ helm_upgrade_timeout }}"
  register: helm_upgrade_unlocked

# kubernetes.core.helm would put set_values on Helm's command line, where other users of the host can read them.
- name: Merge set_values with the other values
  settled.k8s.helm_values:
    values_files: "{{ helm_upgrade_values_files }}"
    release_values: "{{ helm_upgrade_values }}"
    set_values: "{{ _helm_upgrade_set_values }}"
  when: _helm_upgrade_set_values | length > 0
  no_log: true
  register: _helm_upgrade_merged

- name: Stop if they cannot be merged
  ansible.builtin.fail:
    msg: "helm_upgrade_set_values: {{ _helm_upgrade_merged.error }}"
  when: _helm_upgrade_merged.error is defined

- name: Run Helm, with those values in a private file
  block:
    - name: Make the file
      ansible.builtin.tempfile:
        suffix: .yml
      when: _helm_upgrade_merged.text is defined
      check_mode: false
      changed_when: false
      register: _helm_upgrade_private_file

    - name: Write the values
      ansible.builtin.copy:
        content: "{{ _helm_upgrade_merged.text }}"
        dest: "{{ _helm_upgrade_private_file.path }}"
        mode: "0600"
      when: _helm_upgrade_merged.text is defined
      check_mode: false
      changed_when: false
      diff: false
      no_log: true

    # A failure is reported below, with its cause. In check mode a stuck release is still stuck, and Helm would refuse.
    - name: Run Helm
      kubernetes.core.helm:
        <<: *connection
        name: "{{ helm_upgrade_name }}"
        release_namespace: "{{ helm_upgrade_namespace }}"
        chart_ref: "{{ helm_upgrade_chart_ref }}"
        chart_version: "{{ helm_upgrade_chart_version | default(omit, true) }}"
        chart_repo_url: "{{ helm_upgrade_chart_repo_url | default(omit, true) }}"
        release_values: "{{ {} if _helm_upgrade_merged.text is defined else helm_upgrade_values }}"
        values_files: >-
          {{ _helm_upgrade_merged.values_files + [_helm_upgrade_private_file.path] if _helm_upgrade_merged.text is defined
             else helm_upgrade_values_files }}
        create_namespace: "{{ helm_upgrade_create_namespace }}"
        binary_path: "{{ helm_upgrade_binary_path | default(omit, true) }}"
        # Each is left out unless it is set, because an older kubernetes.core refuses an option that it does not know.
        set_values: "{{ _helm_upgrade_merged.set_values | default(omit, true) }}"
        post_renderer: "{{ helm_upgrade_post_renderer | default(_helm_upgrade_else.post_renderer) | default(omit) }}"
        skip_crds: "{{ helm_upgrade_skip_crds | default(_helm_upgrade_else.skip_crds) | default(omit) }}"
        dependency_update: >-
          {{ helm_upgrade_dependency_update | default(_helm_upgrade_else.dependency_update) | default(omit) }}
        update_repo_cache: >-
          {{ helm_upgrade_update_repo_cache | default(_helm_upgrade_else.update_repo_cache) | default(omit) }}
        disable_hook: "{{ helm_upgrade_disable_hook | default(_helm_upgrade_else.disable_hook) | default(omit) }}"
        timeout: "{{ helm_upgrade_hook_timeout | default(_helm_upgrade_else.timeout) | default(omit) }}"
        force: "{{ helm_upgrade_force | default(_helm_upgrade_else.force) | default(omit) }}"
        history_max: "{{ helm_upgrade_history_max | default(_helm_upgrade_else.history_max) | default(omit) }}"
        reuse_values: "{{ helm_upgrade_reuse_values | default(_helm_upgrade_else.reuse_values) | default(omit) }}"
        reset_then_reuse_values: >-
          {{ helm_upgrade_reset_then_reuse_values | default(_helm_upgrade_else.reset_then_reuse_values) | default(omit) }}
        # The module resets by default, and Helm then ignores a request to reuse.
        reset_values: >-
          {{ helm_upgrade_reset_values
             | default(false if _helm_upgrade_reuses | bool else _helm_upgrade_else.reset_values | default(omit)) }}
        insecure_skip_tls_verify: >-
          {{ helm_upgrade_insecure_skip_tls_verify | default(_helm_upgrade_else.insecure_skip_tls_verify) | default(omit) }}
        plain_http: "{{ helm_upgrade_plain_http | default(_helm_upgrade_else.plain_http) | default(omit) }}"
        take_ownership: "{{ helm_upgrade_take_ownership | default(_helm_upgrade_else.take_ownership) | default(omit) }}"
        skip_schema_validation: >-
          {{ helm_upgrade_skip_schema_validation | default(_helm_upgrade_else.skip_schema_validation) | default(omit) }}
        # YAML reads true as a boolean, and the module wants the word.
        server_side: >-
          {{ helm_upgrade_server_side | lower if helm_upgrade_server_side is defined
             else _helm_upgrade_else.server_side | default(omit) }}
        force_conflicts: "{{ helm_upgrade_force_conflicts | default(_helm_upgrade_else.force_conflicts) | default(omit) }}"
      when: not (helm_upgrade_unlocked.check_mode and helm_upgrade_unlocked is changed)
      no_log: "{{ helm_upgrade_no_log }}"
      failed_when: false
      register: _helm_upgrade_helm
  always:
    - name: Remove the file
      ansible.builtin.file:
        path: "{{ _helm_upgrade_private_file.path }}"
        state: absent
      when: _helm_upgrade_private_file.path is defined
      check_mode: false
      changed_when: false
      diff: false

- name: Look at what Helm has left
  settled.k8s.helm_release_state:
    <<: *connection
    name: "{{ helm_upgrade_name }}"
    namespace: "{{ helm_upgrade_namespace }}"
    state: unlocked
    wait: false
  register: _helm_upgrade_left

- name: Report a failure of Helm that made no revision
  when:
    - _helm_upgrade_helm is not skipped
    - _helm_upgrade_helm.status is not defined
    - _helm_upgrade_left.status == helm_upgrade_unlocked.status or _helm_upgrade_left.phase != 'failed'
  block:
    # A file that cannot be read may be the very failure.
    - name: Read the files of values, to mask them
      ansible.builtin.slurp:
        src: "{{ _helm_upgrade_file }}"
      loop: "{{ helm_upgrade_values_files }}"
      loop_control:
        loop_var: _helm_upgrade_file
      no_log: true
      failed_when: false
      register: _helm_upgrade_files

    - name: Read the files that set_values names, to mask them
      ansible.builtin.slurp:
        src: "{{ _helm_upgrade_file }}"
      loop: "{{ _helm_upgrade_merged.set_files | default([]) }}"
      loop_control:
        loop_var: _helm_upgrade_file
      no_log: true
      failed_when: false
      register: _helm_upgrade_set_files

    - name: Read the release's present values, to mask them
      settled.k8s.helm_release_state:
        <<: *connection
        name: "{{ helm_upgrade_name }}"
        namespace: "{{ helm_upgrade_namespace }}"
        state: unlocked
        wait: false
        include: [values]
      no_log: true
      failed_when: false
      register: _helm_upgrade_present

    - name: Stop if Helm failed without making a revision
      ansible.builtin.fail:
        msg: >-
          Helm failed: {{ _helm_upgrade_helm.stderr | default(_helm_upgrade_helm.msg, true)
          | settled.k8s.mask_values(_helm_upgrade_private, [helm_upgrade_name, helm_upgrade_namespace]) }}

# The module warns when it compares only the chart and the other values. The old revision would pass for the new one.
- name: Stop if set_values were passed over
  ansible.builtin.fail:
    msg: >-
      kubernetes.core.helm did not upgrade the release, because it compares set_values of the type file only with
      the plugin helm-diff. Install that, or give them in helm_upgrade_values.
  when:
    - _helm_upgrade_merged.set_files | default([]) | length > 0
    - _helm_upgrade_helm.status is defined and _helm_upgrade_helm is not changed
    - "'default idempotency check' in _helm_upgrade_helm.warnings | default([]) | string"

# kubernetes.core.helm reports ok over a failed release whose chart and values are unchanged. This does not.
- name: Wait for that revision and its workloads
  settled.k8s.helm_release_state:
    <<: *connection
    name: "{{ helm_upgrade_name }}"
    namespace: "{{ helm_upgrade_namespace }}"
    revision: "{{ _helm_upgrade_helm.status.revision | default(_helm_upgrade_left.status.revision) }}"
    on_failure: "{{ helm_upgrade_on_failure }}"
    timeout: "{{ helm_upgrade_timeout }}"
    grace: "{{ helm_upgrade_grace }}"
  when: not (helm_upgrade_unlocked.check_mode and (helm_upgrade_unlocked is changed or _helm_upgrade_helm is changed))
  register: helm_upgrade_result
