---
galaxy_info:
  author: The settled.k8s authors
  description: Unlock a Helm release, upgrade it, and wait for that revision.
  license: Apache-2.0
  min_ansible_version: "2.16"
dependencies: []
