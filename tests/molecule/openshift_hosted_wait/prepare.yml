---
- name: Start two routers and a registry
  hosts: all
  gather_facts: false
  tasks:
    - name: Create the DeploymentConfigs
      ansible.builtin.command:
        cmd: kubectl apply -f-
        stdin: "{{ lookup('ansible.builtin.template', '../workload.yml.j2') }}"
      loop:
        - {kind: DeploymentConfig, name: router}
        - {kind: DeploymentConfig, name: router-internal}
        - {kind: DeploymentConfig, name: docker-registry}
        - {kind: DeploymentConfig, name: broken, tag: "Not A Tag"}
      changed_when: true

    - name: Make the folder of openshift-ansible's kubeconfig
      ansible.builtin.file:
        path: "{{ molecule_ephemeral_directory }}/origin/master"
        state: directory
        mode: "0700"

    - name: Put the kubeconfig there
      ansible.builtin.copy:
        src: "{{ lookup('ansible.builtin.env', 'KUBECONFIG') }}"
        dest: "{{ molecule_ephemeral_directory }}/origin/master/admin.kubeconfig"
        mode: "0600"
