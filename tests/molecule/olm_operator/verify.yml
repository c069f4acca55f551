---
- name: Upgrade to a version, and no further
  hosts: all
  gather_facts: false
  vars_files: [vars.yml]
  tasks:
    - name: Upgrade in check mode
      ansible.builtin.import_role:
        name: settled.k8s.olm_operator
      vars:
        olm_operator_version: 1.2.0
      check_mode: true

    - name: Check that nothing was written
      ansible.builtin.assert:
        that:
          - approved == ['demo.v1.0.0']
          - objects[1].spec.startingCSV == 'demo.v1.0.0'

    - name: Upgrade by two steps
      ansible.builtin.import_role:
        name: settled.k8s.olm_operator
      vars:
        olm_operator_version: 1.2.0

    - name: Check the steps, and that the config that is no longer asked for is gone
      ansible.builtin.assert:
        that:
          - approved == ['demo.v1.0.0', 'demo.v1.1.0', 'demo.v1.2.0']
          - objects[1].spec.config is not defined

    - name: Ask for an older version
      ansible.builtin.include_tasks: fails.yml
      vars: {olm_operator_version: 1.1.0, cause: does not downgrade}

    # As text, 1.10.0 comes before 1.3.0.
    - name: Ask for a version that the next step passes over
      ansible.builtin.include_tasks: fails.yml
      vars: {olm_operator_version: 1.3.0, cause: "installs demo.v1.10.0, which is not demo.v1.3.0"}

    - name: Ask for no version
      ansible.builtin.import_role:
        name: settled.k8s.olm_operator

    - name: Install another operator, whose plan upgrades the first as well
      ansible.builtin.include_tasks: fails.yml
      vars: {olm_operator_package: needy, olm_operator_version: 1.0.0, cause: "also installs demo.v1.10.0[.] "}

    - name: Check that none of those approved anything
      ansible.builtin.assert:
        that: approved == ['demo.v1.0.0', 'demo.v1.1.0', 'demo.v1.2.0']

    - name: Allow that upgrade
      ansible.builtin.import_role:
        name: settled.k8s.olm_operator
      vars: {olm_operator_package: needy, olm_operator_csv: needy.v1.0.0, olm_operator_approve_also: [demo]}

    - name: Check that it came with its dependency
      ansible.builtin.assert:
        that: approved | select('search', 'need|1.10') | list == ['demo.v1.10.0', 'needed.v1.0.0', 'needy.v1.0.0']

- name: Follow a channel in a new namespace
  hosts: all
  gather_facts: false
  vars_files: [vars.yml]
  tasks:
    - name: Install it
      vars: {olm_operator_namespace: "{{ test_namespace }}-new", olm_operator_create_namespace: true}
      block:
        - name: Install in check mode
          ansible.builtin.import_role:
            name: settled.k8s.olm_operator
          check_mode: true

        - name: Check that nothing was written
          ansible.builtin.assert:
            that: objects == []

        - name: Install
          ansible.builtin.import_role:
            name: settled.k8s.olm_operator

        - name: Check that the latest runs, for all namespaces
          ansible.builtin.assert:
            that: "[objects[0].spec, objects[1].status.installedCSV] == [{}, 'demo.v1.10.0']"

- name: Use what a namespace has, and name what is wrong
  hosts: all
  gather_facts: false
  vars_files: [vars.yml]
  tasks:
    - name: Install it
      vars: {olm_operator_namespace: "{{ test_namespace }}-used", olm_operator_package: broken}
      block:
        - name: Make an OperatorGroup, and a Subscription to a channel that does not exist
          kubernetes.core.k8s:
            namespace: "{{ olm_operator_namespace }}"
            definition:
              - {apiVersion: v1, kind: Namespace, metadata: {name: "{{ olm_operator_namespace }}"}}
              - {apiVersion: operators.coreos.com/v1, kind: OperatorGroup, metadata: {name: theirs}}
              - apiVersion: operators.coreos.com/v1alpha1
                kind: Subscription
                metadata: {name: older}
                spec: {name: broken, channel: missing, source: catalog, sourceNamespace: olm}

        - name: Keep that channel
          ansible.builtin.include_tasks: fails.yml
          vars: {olm_operator_version: 1.0.0, olm_operator_channel: "", cause: no operators found}

        - name: Mend the channel, for an operator whose pod cannot start
          ansible.builtin.include_tasks: fails.yml
          vars: {olm_operator_version: 1.0.0, cause: Not A Tag}

        - name: Check that no second OperatorGroup or Subscription was made
          ansible.builtin.assert:
            that: objects | map(attribute='metadata.name') | list == ['theirs', 'older']
