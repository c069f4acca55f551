---
# Shared by every scenario. tests/live runs them, and gives each a namespace and the packed test charts.
dependency:
  enabled: false
prerun: false
driver:
  name: default
  options:
    managed: false
    ansible_connection_options:
      ansible_connection: local
platforms:
  - name: controller
provisioner:
  name: ansible
  env:
    ANSIBLE_COLLECTIONS_PATH: ${ANSIBLE_COLLECTIONS_PATH}
  inventory:
    group_vars:
      all:
        ansible_python_interpreter: "{{ ansible_playbook_python }}"
        test_namespace: ${TEST_NAMESPACE}
        test_charts: ${TEST_CHARTS}
        test_image: ${SETTLED_TEST_REGISTRY}busybox
scenario:
  test_sequence:
    - prepare
    - converge
    - idempotence
    - verify
