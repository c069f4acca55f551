---
argument_specs:
  main:
    short_description: Wait for OpenShift's routers and its registry
    description:
      - Waits for all their DeploymentConfigs at once, and reads openshift-ansible's variables as they are.
      - The module's result is left in C(openshift_hosted_wait_result).
    examples: |
      - name: Wait for the router and the registry
        ansible.builtin.import_role:
          name: settled.k8s.openshift_hosted_wait
        vars:
          openshift_hosted_routers:
            - {name: router, namespace: default}
          openshift_hosted_wait_timeout: 10m
    options:
      openshift_hosted_routers:
        type: list
        elements: dict
        description: >-
          The routers, each with C(name) (C(router) if missing) and C(namespace) (C(default) if missing).
          Other keys are ignored. If it is not defined, there is one router with those defaults.
      openshift_hosted_registry_name:
        type: str
        description: The registry's name; C(docker-registry) if it is not defined.
      openshift_hosted_registry_namespace:
        type: str
        description: The registry's namespace; C(default) if it is not defined.
      openshift_hosted_wait_routers:
        type: bool
        description: Whether to wait for the routers. Follows C(openshift_hosted_manage_router), else true.
      openshift_hosted_wait_registry:
        type: bool
        description: Whether to wait for the registry. Follows C(openshift_hosted_manage_registry), else true.
      openshift_hosted_wait_kubeconfig:
        type: raw
        description: A path or a dict. Where C(openshift.common.config_base) is defined, C(master/admin.kubeconfig) under it.
      openshift_hosted_wait_context:
        type: str
        description: The context of the kubeconfig.
      openshift_hosted_wait_timeout:
        type: raw
        default: 600
        description: How long each wait may take, in seconds or as text such as C(10m).
      openshift_hosted_wait_grace:
        type: raw
        default: 60
        description: How long a fault that could heal may last.
      openshift_hosted_wait_artifacts_dir:
        type: str
        default: ""
        description: Where on the controller a failed wait saves its evidence. Without it, C(SETTLED_ARTIFACTS_DIR).
