---
# ansible_test.go has made the workloads, files/good.yml and files/kubeconfig.vault.
- name: The modules, end to end
  hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    two: 2
  module_defaults:
    group/settled.k8s.k8s:
      kubeconfig: kubeconfig.vault
      namespace: "{{ test_namespace }}"
  tasks:
    - name: Wait for good rollouts, bad images and crash loops
      settled.k8s.rollout_status:
        kind: "{{ item.0 }}"
        name: "{{ item.1.key }}"
        grace: "{{ two }}"
        revision: "{{ none }}"
        exclude: ["{{ omit }}"]
      loop: "{{ test_kinds | product(reasons | dict2items) | list }}"
      vars:
        reasons: {good: "", bad: ImagePullFailed, crash: CrashLoop}
      register: rollouts
      failed_when: rollouts.reason != item.1.value or rollouts.failed != (item.1.key != 'good')

    - name: Check that a log is only text
      ansible.builtin.assert:
        that:
          - "last ~ '' == '{' ~ '{ 6 * 7 }' ~ '} is red'"
          - "'42' not in (crash.msg | split('Log:'))[1]"
          - crash.targets[0].findings[0].exit_code == 3
      vars:
        crash: "{{ rollouts.results[-1] }}"
        last: "{{ crash.targets[0].findings[0].log }}"

    - name: Read a release in check mode, by key=value
      settled.k8s.helm_release_state: name=shop timeout=4m chart_version=1.0.0 # noqa: no-free-form
      check_mode: true
      register: release
      failed_when: release.phase != 'ready' or release.changed

    - name: Look until it is ready, with an inline vault value and a date
      settled.k8s.rollout_status:
        definition: {kind: Deployment, metadata: {name: good, annotations: {day: "{{ test_day }}"}}}
        api_key: "{{ test_token }}"
        wait: false
      register: look
      until: look.state == 'ready'

    - name: Wait in the background
      settled.k8s.rollout_status:
        name: deploy/good
      async: 240
      poll: 1
      register: background
      failed_when: background.state != 'ready'

    - name: Wait through a role
      ansible.builtin.import_role:
        name: settled.k8s.openshift_hosted_wait
      vars:
        openshift_hosted_routers: [{name: good, namespace: "{{ test_namespace }}", stats_port: 1936}]
        openshift_hosted_registry_name: good
        openshift_hosted_registry_namespace: "{{ test_namespace }}"

    - name: Wait for a manifest in files/ through another
      ansible.builtin.import_role:
        name: settled.k8s.cluster_api_wait
      vars:
        cluster_api_wait_components: [good.yml]

    - name: Hide a wait
      settled.k8s.rollout_status:
        name: deploy/hidden-name
        timeout: 1
      no_log: true
      register: hidden
      ignore_errors: true

    - name: Check that a hidden result is whole
      ansible.builtin.assert:
        that: hidden.reason == 'NotFound' and 'does not exist' in hidden.targets[0].msg

    - name: Turn progress off
      settled.k8s.rollout_status:
        name: deploy/quiet-name
        timeout: 1
        progress: false
      failed_when: false

    - name: Time the task out
      settled.k8s.rollout_status:
        name: deploy/shown-name
        timeout: 24h
      environment:
        TEST_MARK: "{{ test_mark }}"
      timeout: 12
      ignore_errors: true # noqa: ignore-errors

    - name: Misspell an option
      settled.k8s.rollout_status: # noqa: args[module]
        name: deploy/good
        timeuot: 1
      register: typo
      failed_when: typo.reason != 'InvalidArguments' or 'did you mean "timeout"' not in typo.msg
