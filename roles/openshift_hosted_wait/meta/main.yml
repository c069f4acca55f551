---
galaxy_info:
  author: The settled.k8s authors
  description: Wait for OpenShift's routers and its registry.
  license: Apache-2.0
  min_ansible_version: "2.16"
dependencies: []
