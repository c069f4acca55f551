---
argument_specs:
  main:
    short_description: Wait until an OpenShift 4 cluster has settled
    description:
      - Waits until the ClusterVersion, all ClusterOperators, all MachineConfigPools and all nodes are ready together.
      - The module's result is left in C(openshift_cluster_wait_result).
    examples: |
      - name: Wait until the cluster has been quiet for half a minute
        ansible.builtin.import_role:
          name: settled.k8s.openshift_cluster_wait
        vars:
          openshift_cluster_wait_stable_for: 30s
          openshift_cluster_wait_exclude: [insights]
    options:
      openshift_cluster_wait_version:
        type: str
        description: >-
          A whole version, such as C(4.18.2). The update to it must be complete, and each operator must report it.
      openshift_cluster_wait_stable_for:
        type: raw
        default: 60
        description: How long all of them must stay ready, in seconds or as text such as C(5m).
      openshift_cluster_wait_pools:
        type: bool
        default: true
        description: Whether to wait for MachineConfigPools. A cluster with a hosted control plane has none.
      openshift_cluster_wait_exclude:
        type: list
        elements: str
        default: []
        description: What to leave out, as names of ClusterOperators, C(machineconfigpool/NAME) or C(node/NAME).
      openshift_cluster_wait_kubeconfig:
        type: raw
        description: >-
          A kubeconfig, as a path or a dict. Other connection options come from C(module_defaults) or the environment.
      openshift_cluster_wait_context:
        type: str
        description: The context of the kubeconfig.
      openshift_cluster_wait_timeout:
        type: raw
        default: 90m
        description: How long the wait may take, in seconds or as text such as C(10m).
      openshift_cluster_wait_grace:
        type: raw
        default: 60
        description: How long a fault that could heal may last.
      openshift_cluster_wait_artifacts_dir:
        type: str
        default: ""
        description: Where on the controller a failed wait saves its evidence. Without it, C(SETTLED_ARTIFACTS_DIR).
