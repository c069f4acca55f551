---
# Run by "make demo", which starts a cluster of its own and points KUBECONFIG at it.
- name: Roll out two routers, a registry and an application, and then catch a bad image
  hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    demo_repository: "{{ lookup('ansible.builtin.env', 'SETTLED_TEST_REGISTRY') }}busybox"
    demo_namespace: settled-demo
    openshift_hosted_routers:
      - name: router
        namespace: "{{ demo_namespace }}"
      - name: router-internal
        namespace: "{{ demo_namespace }}"
    openshift_hosted_registry_namespace: "{{ demo_namespace }}"
  tasks:
    - name: Create the DeploymentConfigs and the Deployment
      kubernetes.core.k8s:
        definition: "{{ lookup('ansible.builtin.template', 'workloads.yml.j2') }}"

    - name: Wait for the routers and the registry
      ansible.builtin.import_role:
        name: settled.k8s.openshift_hosted_wait

    - name: Wait for the application
      settled.k8s.rollout_status:
        name: deployment/web
        namespace: "{{ demo_namespace }}"
      register: demo_web

    - name: Show the answers
      ansible.builtin.debug:
        msg: "{{ (openshift_hosted_wait_result.targets + demo_web.targets) | map(attribute='msg') }}"

    - name: Roll out an image that does not exist
      block:
        - name: Change the image
          kubernetes.core.k8s:
            kind: Deployment
            name: web
            namespace: "{{ demo_namespace }}"
            definition:
              spec:
                template:
                  spec:
                    containers:
                      - name: app
                        image: "{{ demo_repository }}:no-such-tag"

        - name: Wait for it, with a short grace
          settled.k8s.rollout_status:
            name: deployment/web
            namespace: "{{ demo_namespace }}"
            grace: 5s
      rescue:
        - name: Explain the failure
          ansible.builtin.debug:
            msg:
              - "reason: {{ ansible_failed_result.reason }}"
              - "{{ ansible_failed_result.msg }}"
          failed_when: ansible_failed_result.reason != 'ImagePullFailed'
