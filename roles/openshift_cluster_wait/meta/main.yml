---
galaxy_info:
  author: The settled.k8s authors
  description: Wait until an OpenShift 4 cluster has settled.
  license: Apache-2.0
  min_ansible_version: "2.16"
dependencies: []
