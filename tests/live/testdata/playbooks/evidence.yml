---
# evidence_test.go has made a Job that fails, one that succeeds and a release whose hook has failed.
- name: Evidence and logs
  hosts: localhost
  gather_facts: false
  module_defaults:
    group/settled.k8s.k8s:
      namespace: "{{ test_namespace }}"
  tasks:
    - name: Save nothing of a success, and return its log
      settled.k8s.rollout_status:
        name: job/good
        include: [logs]
        log_lines: 1
      register: good
      failed_when: >-
        good.state != 'ready' or 'artifacts' in good or 'resources' in good
        or good.logs | map(attribute='log') | list != ['logged in with ********']

    - name: Fail twice on a manifest
      settled.k8s.rollout_status:
        src: bad.yml
        include: [resources, secret_data]
        hidden_fields: [data]
        artifacts_dir: evidence
      loop: [1, 2]
      register: twice
      failed_when: twice.artifacts is not match(playbook_dir ~ '/evidence/')

    - name: Fail on a hook, with the folder of the controller's variable
      settled.k8s.helm_release_state:
        name: shop
        include: [logs]
      register: hooked
      failed_when: >-
        hooked.artifacts is not match(playbook_dir ~ '/default/') or hooked.logs | map(attribute='log') | list != ['no table']

    - name: Time out in the background
      settled.k8s.rollout_status:
        name: deploy/missing
        timeout: 2
        artifacts_dir: evidence
      async: 240
      poll: 1
      register: background
      failed_when: background.artifacts is not match(playbook_dir ~ '/evidence/')

    - name: Take the task's variable before the controller's
      settled.k8s.rollout_status:
        name: job/bad
      environment:
        SETTLED_ARTIFACTS_DIR: own
      register: own
      failed_when: own.artifacts is not match(playbook_dir ~ '/own/')

    - name: Save nothing under no_log
      settled.k8s.rollout_status:
        name: job/bad
      no_log: true
      register: hidden
      failed_when: hidden.reason != 'JobFailed' or 'artifacts' in hidden

    - name: Keep the verdict if the folder cannot be made
      settled.k8s.rollout_status:
        name: job/bad
        artifacts_dir: files/bad.yml/evidence
      register: unsaved
      failed_when: unsaved.reason != 'JobFailed' or 'artifacts' in unsaved

    - name: Fail in a role
      block:
        - name: Wait for a provider that is missing
          ansible.builtin.include_role:
            name: settled.k8s.cluster_api_wait
          vars:
            cluster_api_wait_providers: [missing]
            cluster_api_wait_timeout: 2
            cluster_api_wait_artifacts_dir: role
      rescue:
        - name: Read the report
          ansible.builtin.assert:
            that: "'NotFound' in lookup('ansible.builtin.file', ansible_failed_result.artifacts ~ '/report.txt')"
