---
galaxy_info:
  author: The settled.k8s authors
  description: Wait for Cluster API providers, through an installation or an upgrade.
  license: Apache-2.0
  min_ansible_version: "2.16"
dependencies: []
