---
# The settings are in ../base.yml.
scenario:
  name: openshift_hosted_wait
