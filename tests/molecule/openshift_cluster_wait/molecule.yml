---
# The other settings are in ../base.yml. The stand-ins have prepared the cluster.
scenario:
  name: openshift_cluster_wait
  test_sequence:
    - converge
    - idempotence
    - verify
