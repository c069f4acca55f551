---
- name: Wait through an upgrade
  hosts: all
  gather_facts: false
  vars_files: [vars.yml]
  vars:
    components: "{{ molecule_ephemeral_directory }}/components.yml"
    cluster_api_wait_timeout: 4
  tasks:
    - name: Write the new components
      ansible.builtin.template:
        src: ../workload.yml.j2
        dest: "{{ components }}"
        mode: "0600"
      loop: ["{{ infrastructure | combine({'tag': '1.36'}) }}"]

    - name: Ask for them while the old provider runs
      ansible.builtin.import_role:
        name: settled.k8s.cluster_api_wait
      vars:
        cluster_api_wait_components: ["{{ components }}"]
      ignore_errors: true # noqa: ignore-errors

    - name: Check that the old one does not count
      ansible.builtin.assert:
        that: cluster_api_wait_result.reason == 'VersionMismatch'

    - name: Scale the provider to zero
      ansible.builtin.command: kubectl scale deploy/capd --replicas=0 -n {{ test_namespace }}
      changed_when: true

    - name: Ask for it by name
      ansible.builtin.import_role:
        name: settled.k8s.cluster_api_wait
      vars:
        cluster_api_wait_providers: ["{{ test_namespace }}-docker"]
      ignore_errors: true # noqa: ignore-errors

    - name: Check that zero replicas do not count
      ansible.builtin.assert:
        that: cluster_api_wait_result.timed_out

    - name: Delete it and create it again, in a moment
      ansible.builtin.shell: sleep 4; kubectl delete deploy/capd -n {{ test_namespace }}; sleep 2; kubectl apply -f {{ components | quote }}
      async: 120
      poll: 0
      changed_when: true

    - name: Wait through that
      ansible.builtin.import_role:
        name: settled.k8s.cluster_api_wait
      vars:
        cluster_api_wait_images: "{{ {test_namespace ~ '-docker': test_image ~ ':1.36'} }}"
        cluster_api_wait_timeout: 4m

    - name: Check that both providers run
      ansible.builtin.assert:
        that: cluster_api_wait_result.targets | selectattr('namespace', 'eq', test_namespace) | map(attribute='replicas.available') | list == [1, 1]
