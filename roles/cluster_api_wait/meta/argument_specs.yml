---
argument_specs:
  main:
    short_description: Wait for Cluster API providers
    description:
      - Waits for all providers at once. One that is scaled to zero, or deleted, is waited for until it is back.
      - The module's result is left in C(cluster_api_wait_result).
    examples: |
      - name: Wait for two providers
        ansible.builtin.import_role:
          name: settled.k8s.cluster_api_wait
        vars:
          cluster_api_wait_providers: [cluster-api, infrastructure-aws]
    options:
      cluster_api_wait_providers:
        type: list
        elements: str
        default: []
        description: >-
          Values of the label C(cluster.x-k8s.io/provider), such as C(cluster-api) or C(infrastructure-aws).
          Without these or components, every Deployment that has the label, in all namespaces.
      cluster_api_wait_images:
        type: dict
        default: {}
        description: >-
          For a provider, the image that its C(manager) container must run, or a dict of containers and images.
          The old provider then does not count.
      cluster_api_wait_components:
        type: list
        elements: str
        default: []
        description: Paths of components manifests. All their objects are waited for, and must run their images.
      cluster_api_wait_min_count:
        type: int
        default: 1
        description: How many Deployments must have the label, when no providers are named.
      cluster_api_wait_kubeconfig:
        type: raw
        description: A kubeconfig, as a path or a dict. Other connection options come from C(module_defaults) or the environment.
      cluster_api_wait_context:
        type: str
        description: The context of the kubeconfig.
      cluster_api_wait_timeout:
        type: raw
        default: 600
        description: How long each wait may take, in seconds or as text such as C(10m).
      cluster_api_wait_grace:
        type: raw
        default: 60
        description: How long a fault that could heal may last.
      cluster_api_wait_artifacts_dir:
        type: str
        default: ""
        description: Where on the controller a failed wait saves its evidence. Without it, C(SETTLED_ARTIFACTS_DIR).
