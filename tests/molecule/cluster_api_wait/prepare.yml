---
- name: Install two providers
  hosts: all
  gather_facts: false
  vars_files: [vars.yml]
  tasks:
    - name: Create their Deployments
      ansible.builtin.command:
        cmd: kubectl apply -f-
        stdin: "{{ lookup('ansible.builtin.template', '../workload.yml.j2') }}"
      loop: ["{{ core }}", "{{ infrastructure }}"]
      changed_when: true
