---
# The settings are in ../base.yml.
scenario:
  name: cluster_api_wait
