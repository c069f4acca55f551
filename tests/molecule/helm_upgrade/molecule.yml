---
# The settings are in ../base.yml.
scenario:
  name: helm_upgrade
