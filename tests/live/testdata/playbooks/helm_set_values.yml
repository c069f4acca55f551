---
- name: The role shows nothing of set_values
  hosts: all
  gather_facts: false
  vars:
    helm_upgrade_name: part
    helm_upgrade_namespace: "{{ test_namespace }}"
    helm_upgrade_chart_ref: "{{ test_dir }}/part"
    test_word: "{{ 'YRANAC' | reverse }}"
  tasks:
    - name: Have a template quote each type of value
      block:
        - name: Install
          ansible.builtin.import_role: {name: settled.k8s.helm_upgrade}
          vars:
            helm_upgrade_set_values:
              - value: refuse.pin={{ test_word }}-1,refuse.password={{ test_word }}
              - {value: 'refuse.class=fast-ssd,refuse.secret={{ test_word }}-a\,b c', value_type: string}
              - {value: 'refuse.json={"token": "{{ test_word }}x"}', value_type: json}
              - {value: "refuse.file={{ test_dir }}/note", value_type: file}
      rescue:
        - name: Check the cause
          ansible.builtin.assert: {that: "'refused {' in ansible_failed_result.msg and 'fast-ssd' in ansible_failed_result.msg"}

    - name: Give a password that Helm splits
      block:
        - name: Install
          ansible.builtin.import_role: {name: settled.k8s.helm_upgrade}
          vars:
            helm_upgrade_set_values: [{value: "password=a,b.{{ test_word }}"}]
      rescue:
        - name: Check the cause
          ansible.builtin.assert: {that: "'has no value' in ansible_failed_result.msg"}

    - name: Give a password that the module splits
      block:
        - name: Install
          ansible.builtin.import_role: {name: settled.k8s.helm_upgrade}
          vars:
            helm_upgrade_set_values: [{value: "password=a --{{ test_word }}"}]
      rescue:
        - name: Check the cause
          ansible.builtin.assert: {that: "'entry 1 has a space' in ansible_failed_result.msg"}

    - name: Install with an option from module_defaults
      module_defaults:
        kubernetes.core.helm: {skip_crds: true}
      block:
        - name: Install
          ansible.builtin.import_role: {name: settled.k8s.helm_upgrade}
          vars:
            helm_upgrade_no_log: false

    - name: Check that the role's unset variable did not hide it
      ansible.builtin.assert: {that: "'--skip-crds' in helm_upgrade_result.helm.command"}

    - name: Set values over a file's
      vars:
        helm_upgrade_no_log: false
        helm_upgrade_values_files: ["{{ test_dir }}/hosts.yml"]
        helm_upgrade_set_values:
          - value: password={{ test_word }},build=20240101,hosts[1].name=c,labels.'a\.b'=20240101
          - {value: !unsafe "tag=1234e56,text=x{{ 1 }}", value_type: string}
      block:
        - name: Upgrade
          ansible.builtin.import_role: {name: settled.k8s.helm_upgrade}

        - name: Read the values
          settled.k8s.helm_release_state: {name: part, namespace: "{{ test_namespace }}", include: [values]}
          no_log: true
          register: test_release

        - name: Check what Helm got, and how
          ansible.builtin.assert:
            that:
              - helm_upgrade_result is changed
              - helm_upgrade_result.helm.command | select('match', '--values=') | first | split('=') | last is not exists
              - test_word not in helm_upgrade_result.helm.command | join
              - got.password == test_word and got.tag == '1234e56' and got.text | length == 8
              - got.hosts | map(attribute='name') | join == 'ac' and got.labels['a.b'] == 20240101
          vars:
            got: "{{ test_release.status.release_values }}"

        - name: Run again, in check mode
          check_mode: true
          ansible.builtin.import_role: {name: settled.k8s.helm_upgrade}

        - name: Check that nothing changed
          ansible.builtin.assert: {that: helm_upgrade_result is not changed}
