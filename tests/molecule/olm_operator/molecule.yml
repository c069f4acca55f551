---
# The other settings are in ../base.yml. The catalog is in tests/cluster/standin/olm_resolve.go.
scenario:
  name: olm_operator
  test_sequence:
    - converge
    - idempotence
    - verify
