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

# A failure is reported below, with its cause. In check mode a stuck release is still stuck, and Helm would refuse.
- name: Run Helm
  kubernetes.core.helm:
    <<: *connection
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
