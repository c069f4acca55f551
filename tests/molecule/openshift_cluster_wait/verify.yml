---
- name: A flap restarts the period
  hosts: all
  gather_facts: false
  vars:
    openshift_cluster_wait_stable_for: 12
  tasks:
    - name: Make an operator Degraded for two seconds in every four
      ansible.builtin.command: kubectl label clusteroperator/dns standin.test/flap=true --overwrite
      changed_when: true

    - name: Wait for long enough that its healthy spells add up to the period
      ansible.builtin.import_tasks: fails.yml
      vars:
        case: {name: none, timeout: 30, held: [dns]}

    - name: Let it recover
      ansible.builtin.command: kubectl label clusteroperator/dns standin.test/flap=false --overwrite
      changed_when: true

    - name: Wait for the same period
      ansible.builtin.import_role:
        name: settled.k8s.openshift_cluster_wait
      vars:
        openshift_cluster_wait_timeout: 4m

- name: Only the finished update passes
  hosts: all
  gather_facts: false
  vars_files: [vars.yml]
  vars:
    openshift_cluster_wait_version: 4.18.2
    openshift_cluster_wait_stable_for: 0
  tasks:
    - name: Wait at each stage of it
      ansible.builtin.include_tasks: fails.yml
      loop_control: {loop_var: case, label: "{{ case.name }}"}
      loop:
        - name: the update has not begun
          held: [dns, insights, version]
        - name: one operator is updated
          statuses:
            clusterversion/version:
              desired: "{{ new }}"
              history: ["{{ dict(new, state='Partial') }}", "{{ old }}"]
              conditions: ["{{ available }}", {type: Progressing, status: "True"}]
            clusteroperator/dns: {versions: [{name: operator, version: 4.18.2}]}
          held: [insights, version]
        - name: the version is complete, but an operator is degraded and old, and a pool is updating
          statuses:
            clusterversion/version:
              history: ["{{ dict(new, state='Completed') }}", "{{ old }}"]
              conditions: "{{ at_rest + [{'type': 'Failing', 'status': 'True', 'reason': 'ClusterOperatorDegraded'}] }}"
            clusteroperator/insights:
              conditions: "{{ at_rest + [{'type': 'Degraded', 'status': 'True'}] }}"
            machineconfigpool/worker:
              updatedMachineCount: 0
              conditions: [{type: Updated, status: "False"}, {type: Updating, status: "True"}]
          held: [insights, version, worker]

    - name: Leave out the operator and the pools
      ansible.builtin.import_role:
        name: settled.k8s.openshift_cluster_wait
      vars:
        openshift_cluster_wait_exclude: [insights]
        openshift_cluster_wait_pools: false
        openshift_cluster_wait_timeout: 4m

    - name: Leave them out while the version fails for another reason
      ansible.builtin.import_tasks: fails.yml
      vars:
        openshift_cluster_wait_exclude: [insights, machineconfigpool/worker]
        case:
          name: a manifest cannot be applied
          statuses:
            clusterversion/version:
              conditions: "{{ at_rest + [{'type': 'Failing', 'status': 'True', 'reason': 'UpdatePayloadFailed'}] }}"
          held: [version]

    - name: Finish the update
      ansible.builtin.command:
        cmd: kubectl patch {{ item.key }} --subresource=status --type=merge --patch-file=/dev/stdin
        stdin: "status: {{ item.value | to_json }}"
      loop: "{{ statuses | dict2items }}"
      vars:
        statuses:
          clusterversion/version: {conditions: "{{ at_rest }}"}
          clusteroperator/insights: {conditions: "{{ at_rest }}", versions: [{name: operator, version: 4.18.2}]}
          machineconfigpool/worker:
            updatedMachineCount: 1
            conditions: [{type: Updated, status: "True"}, {type: Updating, status: "False"}]
      changed_when: true

    - name: Wait for all of it
      ansible.builtin.import_role:
        name: settled.k8s.openshift_cluster_wait
      vars:
        openshift_cluster_wait_timeout: 4m
