---
# remote_test.go has started an sshd, whose users have nothing but sh and Python.
- name: The modules on a remote host
  hosts: remote
  gather_facts: false
  module_defaults:
    group/settled.k8s.k8s:
      kubeconfig: "{{ lookup('ansible.builtin.file', lookup('ansible.builtin.env', 'KUBECONFIG')) | from_yaml }}"
      namespace: "{{ test_namespace }}"
  tasks:
    - name: Wait in a loop, with a credential in the environment
      settled.k8s.rollout_status:
        name: "{{ item }}"
      environment:
        K8S_AUTH_PASSWORD: ""
        K8S_AUTH_PROXY_HEADERS_BASIC_AUTH: user:secret-in-the-environment
      loop: [deploy/good, sa/default]

    - name: Look until it is absent
      settled.k8s.helm_release_state:
        name: shop
        wait: false
      register: look
      until: look.phase == 'absent'

    - name: Show progress as another user, whose home is read-only
      settled.k8s.rollout_status:
        name: deploy/shown-name
        timeout: 12
        artifacts_dir: evidence
      become: true
      become_user: guest
      become_method: ansible.builtin.su
      register: waited
      failed_when: waited.reason != 'NotFound'

    - name: Find its evidence on the controller, where that user could not have written
      ansible.builtin.assert:
        that:
          - waited.artifacts is match(playbook_dir ~ '/evidence/[^/]*-remote-deployment-shown-name-')
          - "'NotFound' in lookup('ansible.builtin.file', waited.artifacts ~ '/report.txt')"

    - name: Wait in the background
      settled.k8s.rollout_status:
        name: deploy/good
      async: 240
      poll: 1
      register: background
      failed_when: background.state != 'ready'

    - name: Insist on a cache that is mounted noexec
      settled.k8s.rollout_status:
        name: deploy/good
      environment:
        SETTLED_CACHE: /mnt/noexec/cache
      register: refused
      failed_when: "'noexec' not in refused.msg"

- name: Delegation
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Use the remote host's files
      settled.k8s.rollout_status:
        name: deploy/good
        namespace: "{{ test_namespace }}"
        kubeconfig: /mnt/kubeconfig
      delegate_to: remote
