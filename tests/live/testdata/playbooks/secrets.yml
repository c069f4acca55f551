---
# KUBECONFIG is the test's cluster, but its current context, "nowhere", has no server.
- name: The roles say why they failed, and show no value
  hosts: all
  gather_facts: false
  vars:
    helm_upgrade_name: shop
    helm_upgrade_namespace: "{{ test_namespace }}"
    helm_upgrade_chart_ref: "{{ test_chart }}"
  tasks:
    - name: Break the schema, with defaults that reach only Helm
      module_defaults:
        group/kubernetes.core.helm: {context: "{{ test_context }}"}
      block:
        - name: Upgrade
          ansible.builtin.import_role: {name: settled.k8s.helm_upgrade}
          vars:
            helm_upgrade_values: {password: "{{ test_password }}"}
      rescue:
        - name: Check the cause
          ansible.builtin.assert: {that: "'does not match pattern' in ansible_failed_result.msg"}

    - name: Break a file's YAML, with a variable that reaches only the modules
      environment:
        K8S_AUTH_KUBE_CONTEXT: "{{ test_context }}"
      block:
        - name: Upgrade
          ansible.builtin.import_role: {name: settled.k8s.helm_upgrade}
          vars:
            helm_upgrade_values_files: ["{{ test_values_file }}"]
      rescue:
        - name: Check the cause
          ansible.builtin.assert: {that: "'unknown anchor' in ansible_failed_result.msg"}

    - name: Name two clusters
      module_defaults:
        kubernetes.core.helm: {context: "{{ test_context }}"}
        settled.k8s.helm_release_state: {context: nowhere}
      block:
        - name: Upgrade
          ansible.builtin.import_role: {name: settled.k8s.helm_upgrade}
      rescue:
        - name: Check the cause
          ansible.builtin.assert: {that: "'different values for: context' in ansible_failed_result.msg"}

    - name: Upgrade where Helm's own variable says
      environment:
        HELM_KUBECONTEXT: "{{ test_context }}"
      ansible.builtin.import_role: {name: settled.k8s.helm_upgrade}
      vars:
        helm_upgrade_values: {image: "{{ test_image }}"}

    - name: Merge into values that are not YAML
      block:
        - name: Upgrade
          ansible.builtin.import_role: {name: settled.k8s.helm_chart_upgrade}
          vars:
            helm_chart_upgrade_name: broken
            helm_chart_upgrade_namespace: "{{ test_namespace }}"
            helm_chart_upgrade_context: "{{ test_context }}"
            helm_chart_upgrade_version: 1.0.0
      rescue:
        - name: Check the cause
          ansible.builtin.assert: {that: "'is not YAML, at line 1' in ansible_failed_result.msg"}

    - name: Make a HelmChart that the server refuses
      block:
        - name: Upgrade
          ansible.builtin.import_role: {name: settled.k8s.helm_chart_upgrade}
          vars:
            helm_chart_upgrade_name: new
            helm_chart_upgrade_namespace: no-such-namespace
            helm_chart_upgrade_context: "{{ test_context }}"
            helm_chart_upgrade_chart: vault
            helm_chart_upgrade_version: 1.0.0
            helm_chart_upgrade_values: {password: "{{ test_password }}"}
      rescue:
        - name: Check the cause
          ansible.builtin.assert: {that: "'not found' in ansible_failed_result.msg"}

    - name: Subscribe with a password in the config
      vars:
        olm_operator_package: none
        olm_operator_source: none
        olm_operator_context: "{{ test_context }}"
        olm_operator_version: 9.9.9
        olm_operator_timeout: 1
        olm_operator_grace: 1
        olm_operator_config: {env: [{name: PROXY_PASSWORD, value: "{{ test_password }}"}]}
      block:
        - name: Wait for a package that does not exist
          block:
            - name: Subscribe
              ansible.builtin.import_role: {name: settled.k8s.olm_operator}
              vars:
                olm_operator_namespace: "{{ test_namespace }}"
          rescue:
            - name: Check the cause
              ansible.builtin.assert: {that: "'OLM has made no plan' in ansible_failed_result.msg"}

        - name: Make a Subscription that the server refuses
          block:
            - name: Subscribe
              ansible.builtin.import_role: {name: settled.k8s.olm_operator}
              vars:
                olm_operator_namespace: "{{ test_namespace }}"
                olm_operator_package: Not_A_Name
          rescue:
            - name: Check the cause
              ansible.builtin.assert:
                that: ansible_failed_result.msg is search('Cannot apply the Subscription.*RFC 1123')
