---
# k8s_test.go runs this as it is and with kubernetes.core.k8s in each task, and compares the results.
- name: Tasks that port by the module's name
  hosts: localhost
  gather_facts: false
  vars_files: [vars.yml]
  diff: true
  module_defaults:
    group/kubernetes.core.k8s:
      namespace: not-this-one
      wait_sleep: 1
    kubernetes.core.k8s:
      namespace: "{{ test_namespace }}"
      wait: true
      hidden_fields: [metadata.managedFields]
  tasks:
    - name: Templates of every form
      settled.k8s.k8s:
        template:
          - config.yml.j2
          - {path: brackets.yml.j2, variable_start_string: "[[", variable_end_string: "]]"}
      register: got_templates

    - name: A file with a workload in the middle, twice
      settled.k8s.k8s:
        src: shop.yml
        apply: true
      loop: [1, 2]
      diff: false # that of kubernetes.core also has what the controllers wrote during the wait
      register: got_src

    - name: A URL, whose last object is new
      settled.k8s.k8s:
        src: "{{ test_url }}/more.yml"
        apply: true
      register: got_url

    - name: Text and a typed list, applied by the server
      settled.k8s.k8s:
        inline:
          - "{kind: ConfigMap, metadata: {name: text, labels: {part: spare}}, data: {a: b}}\n---\n"
          - {kind: ConfigMapList, items: [{metadata: {name: item, labels: {part: spare}}}]}
        apply: true
        server_side_apply: {field_manager: test}
      register: got_text

    - name: A change in check mode
      settled.k8s.k8s:
        definition: "{{ config }}"
      vars: {mode: dry}
      check_mode: true
      register: got_check

    - name: Single objects
      settled.k8s.k8s:
        kind: ConfigMap
        state: "{{ item.state | default(omit) }}"
        force: "{{ item.force | default(omit) }}"
        append_hash: "{{ item.hash | default(omit) }}"
        generate_name: "{{ item.prefix | default(omit) }}"
        name: "{{ item.name | default(omit) }}"
        definition: {data: {c: d}}
        hidden_fields: "{{ item.hidden | default(['metadata.managedFields']) }}"
        wait_condition: {type: ""}
      loop:
        - {state: patched, name: missing}
        - {force: true, name: one, hidden: [metadata.uid, metadata.managedFields, kind, data.c]}
        - {hash: true, name: hashed, hidden: [metadata]}
        - {prefix: generated-}
      register: got_single

    - name: A filter, an error to go on from, and a condition
      settled.k8s.k8s:
        definition:
          - {apiVersion: no.such.test/v1, kind: Thing, metadata: {name: a}}
          - "{{ config }}"
          - {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {part: web}}}
        label_selectors: [part=web]
        continue_on_error: true
        wait_condition: {type: Available, status: true}
      register: got_mixed

    - name: A write that is refused
      settled.k8s.k8s:
        definition: {kind: ConfigMap, metadata: {name: Not_A_Name}}
      register: got_refused
      failed_when: got_refused.reason != 'Unprocessable Entity'

    - name: Deletions
      settled.k8s.k8s:
        state: absent
        kind: "{{ item.kind | default(omit) }}"
        src: "{{ item.src | default(omit) }}"
        label_selectors: "{{ item.labels | default(omit) }}"
        all: "{{ item.all | default(omit) }}"
      loop:
        - {src: shop.yml}
        - {src: shop.yml}
        - {kind: ConfigMap, labels: [part=spare]}
        - {kind: Secret, all: true}
      register: got_deletions

    - name: Save the results
      ansible.builtin.copy:
        content: "{{ dict(names | zip(query('ansible.builtin.vars', *names))) | to_json }}"
        dest: "{{ playbook_dir }}/results.json"
        mode: "0600"
      vars:
        names: "{{ query('ansible.builtin.varnames', '^got_') }}"
      diff: false
