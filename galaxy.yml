namespace: settled
name: k8s
version: 1.2.0
readme: README.md
authors:
  - The settled.k8s authors
description: Wait for Kubernetes, OpenShift and Helm rollouts, and say why one did not finish.
license:
  - Apache-2.0
tags:
  - cloud
  - infrastructure
  - kubernetes
  - openshift
  - helm
# A git install obeys this list too, so it must keep the Go sources.
build_ignore:
  - .ansible
  - .ansible-lint
  - .build
  - .ci
  - .gitignore
  - .golangci.yml
  - .mypy_cache
  - .ruff_cache
  - .yamllint
  - "*/__pycache__"
  - "*_test.go"
  - "*/testdata"
  - Makefile
  - bin
  - dist
  - library
  - pyproject.toml
  - tests
  - tools
