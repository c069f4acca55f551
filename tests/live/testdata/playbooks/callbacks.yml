---
- name: One of ten targets fails
  hosts: all
  gather_facts: false
  module_defaults:
    settled.k8s.rollout_status:
      namespace: "{{ test_namespace }}"
      targets: "{{ range(9) | map('regex_replace', '^', 'deploy/good-') + ['job/bad'] }}"
  tasks:
    - name: Be rescued
      block:
        - name: Registered
          settled.k8s.rollout_status:
          register: test_registered
      rescue:
        - name: Keep what the rescue sees
          ansible.builtin.set_fact:
            test_rescued: "{{ ansible_failed_result }}"

    - name: Looped
      settled.k8s.rollout_status:
      loop: [first]
      ignore_errors: true
      register: test_looped

    - name: Without progress
      settled.k8s.rollout_status:
        progress: false
      ignore_errors: true
      register: test_quiet

    - name: In the background
      settled.k8s.rollout_status:
      async: 60
      poll: 1
      ignore_errors: true
      register: test_async

    - name: Overruled
      settled.k8s.rollout_status:
      failed_when: test_overruled.targets | length != 10
      register: test_overruled

    - name: Tried again
      settled.k8s.rollout_status:
      until: test_retried.attempts == 2 and test_retried.targets | length == 10
      retries: 2
      delay: 0
      ignore_errors: true
      register: test_retried

    - name: Hidden
      settled.k8s.rollout_status:
      no_log: true
      ignore_errors: true
      register: test_hidden

    - name: Check that each result is whole
      ansible.builtin.assert:
        quiet: true
        that:
          - test_results | map(attribute='targets') | map('length') | unique == [10]
          - test_results | map(attribute='report') | map('join') | select('search', 'DB_URL is not set') | length == 7
          - test_results | map(attribute='commands.next.0') | select('search', ' logs bad-') | length == 7
      vars:
        test_results: >-
          {{ [test_registered, test_rescued, test_looped.results[0], test_quiet, test_async, test_overruled, test_retried] }}
