---
galaxy_info:
  author: The settled.k8s authors
  description: Install or upgrade an operator with OLM, and wait until it runs.
  license: Apache-2.0
  min_ansible_version: "2.16"
dependencies: []
