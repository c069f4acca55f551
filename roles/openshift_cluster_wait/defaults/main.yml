---
openshift_cluster_wait_version: ""
openshift_cluster_wait_stable_for: 60
openshift_cluster_wait_pools: true
openshift_cluster_wait_exclude: []
openshift_cluster_wait_kubeconfig: ""
openshift_cluster_wait_context: ""
openshift_cluster_wait_timeout: 90m
openshift_cluster_wait_grace: 60
openshift_cluster_wait_artifacts_dir: ""
