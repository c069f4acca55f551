---
core: {kind: Deployment, name: capi, labels: {cluster.x-k8s.io/provider: "{{ test_namespace }}-core"}}
infrastructure: {kind: Deployment, name: capd, labels: {cluster.x-k8s.io/provider: "{{ test_namespace }}-docker"}}
