---
galaxy_info:
  author: The settled.k8s authors
  description: Upgrade a k3s HelmChart, and verify that its component runs the new version.
  license: Apache-2.0
  min_ansible_version: "2.16"
dependencies: []
