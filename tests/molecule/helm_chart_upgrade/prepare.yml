---
- name: Install a HelmChart
  hosts: all
  gather_facts: false
  tasks:
    - name: Create it
      ansible.builtin.command:
        cmd: kubectl apply -f-
        stdin: |
          apiVersion: helm.cattle.io/v1
          kind: HelmChart
          metadata: {name: shop, namespace: {{ test_namespace }}}
          spec:
            repo: file://{{ test_charts }}
            chart: shop
            version: 1.0.0
            valuesContent: '{image: "{{ test_image }}:1.35", setting: {{ test_namespace }}}'
      changed_when: true

    - name: Wait for it
      settled.k8s.rollout_status:
        name: helmchart/shop
        namespace: "{{ test_namespace }}"
