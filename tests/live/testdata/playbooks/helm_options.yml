---
# The test looks at what these leave in the cluster.
- name: The role passes on Helm's options
  hosts: all
  gather_facts: false
  vars:
    helm_upgrade_namespace: "{{ test_namespace }}"
    helm_upgrade_timeout: 60
  tasks:
    - name: Use a chart that has a dependency, a CRD, a hook that never ends and a schema that nothing meets
      vars:
        helm_upgrade_name: whole
        helm_upgrade_chart_ref: "{{ test_dir }}/whole"
        helm_upgrade_dependency_update: true
        helm_upgrade_skip_crds: true
        helm_upgrade_skip_schema_validation: true
        helm_upgrade_disable_hook: true
        helm_upgrade_post_renderer: "{{ test_dir }}/render"
        helm_upgrade_history_max: 2
      block:
        - name: Install
          ansible.builtin.import_role: {name: settled.k8s.helm_upgrade}
          vars:
            helm_upgrade_set_values:
              - {value: raw=1}
              - {value: text=1, value_type: string}
              - {value: "list=[1, 2]", value_type: json}
              - {value: "note={{ test_dir }}/note", value_type: file}

        - name: Reuse the values, and adopt an object
          ansible.builtin.import_role: {name: settled.k8s.helm_upgrade}
          vars:
            helm_upgrade_values: {second: 2}
            helm_upgrade_reuse_values: true
            helm_upgrade_take_ownership: true

        - name: Reuse them over the defaults
          ansible.builtin.import_role: {name: settled.k8s.helm_upgrade}
          vars:
            helm_upgrade_values: {third: 3}
            helm_upgrade_reset_then_reuse_values: true

        - name: Give up on the hook
          block:
            - name: Install
              ansible.builtin.import_role: {name: settled.k8s.helm_upgrade}
              vars:
                helm_upgrade_name: hooked
                helm_upgrade_disable_hook: false
                helm_upgrade_hook_timeout: 1s
                helm_upgrade_no_log: false
          rescue:
            - name: Check that Helm gave up before its own five minutes
              ansible.builtin.assert:
                that:
                  - helm_upgrade_result.reason == 'ReleaseFailed'
                  - "'--timeout=1s' in helm_upgrade_result.helm.command"

    - name: Install from a repository whose index is not cached
      ansible.builtin.import_role: {name: settled.k8s.helm_upgrade}
      vars:
        helm_upgrade_name: cached
        helm_upgrade_chart_ref: own/part
        helm_upgrade_update_repo_cache: true

    - name: Install from a server whose certificate is not trusted
      ansible.builtin.import_role: {name: settled.k8s.helm_upgrade}
      vars:
        helm_upgrade_name: private
        helm_upgrade_chart_ref: "{{ test_private }}/part.tgz"
        helm_upgrade_insecure_skip_tls_verify: true

    - name: Install from a registry without TLS
      ansible.builtin.import_role: {name: settled.k8s.helm_upgrade}
      vars:
        helm_upgrade_name: registry
        helm_upgrade_chart_ref: oci://{{ test_registry }}/part
        helm_upgrade_chart_version: 1.0.0
        helm_upgrade_plain_http: true
        helm_upgrade_values: {kept: true}

    - name: Upgrade with no values, and without a reset
      ansible.builtin.import_role: {name: settled.k8s.helm_upgrade}
      vars:
        helm_upgrade_include: [values]
        helm_upgrade_name: registry
        helm_upgrade_chart_ref: "{{ test_dir }}/part"
        helm_upgrade_reset_values: false

    - name: Check that the values are kept, so that nothing has changed
      ansible.builtin.assert: {that: helm_upgrade_result is not changed and helm_upgrade_result.status.release_values.kept}

    - name: Upgrade although nothing has changed
      ansible.builtin.import_role: {name: settled.k8s.helm_upgrade}
      vars:
        helm_upgrade_name: cached
        helm_upgrade_chart_ref: own/part
        helm_upgrade_force: true

    - name: Check that there is a new revision
      ansible.builtin.assert: {that: helm_upgrade_result.status.revision | int == 2}
