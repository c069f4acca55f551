---
# ansible-playbook examples/rancher-upgrade.yml -e rancher_version=2.12.1
- name: Upgrade Rancher on k3s or RKE2
  hosts: localhost
  gather_facts: false
  vars:
    rancher_version: 2.12.1
  roles:
    - role: settled.k8s.helm_chart_upgrade
      helm_chart_upgrade_name: rancher
      helm_chart_upgrade_target_namespace: cattle-system
      helm_chart_upgrade_version: "{{ rancher_version }}"
      helm_chart_upgrade_values:
        replicas: 1
      helm_chart_upgrade_skip_if_absent: true
      # Rancher writes this setting once the new server is running.
      helm_chart_upgrade_verify:
        - name: settings.management.cattle.io/server-version
          expect:
            - path: .value
              equals: v{{ rancher_version }}
