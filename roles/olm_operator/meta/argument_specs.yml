---
argument_specs:
  main:
    short_description: Install or upgrade an operator with OLM, and wait until it runs
    description:
      - Needs the collection kubernetes.core. Never approves an InstallPlan for a later version than the one asked for.
      - The result of the last wait is left in C(olm_operator_result).
    examples: |
      - name: Install the shop's operator, or upgrade it to 1.2.0
        ansible.builtin.import_role:
          name: settled.k8s.olm_operator
        vars:
          olm_operator_package: shop-operator
          olm_operator_namespace: shop-operator
          olm_operator_create_namespace: true
          olm_operator_source: community-operators
          olm_operator_channel: stable
          olm_operator_version: 1.2.0
    options:
      olm_operator_package:
        type: str
        required: true
        description: The operator's package. A Subscription that the namespace has for it is used, whatever its name.
      olm_operator_namespace:
        type: str
        required: true
        description: The namespace to install it in.
      olm_operator_source:
        type: str
        required: true
        description: The CatalogSource, such as C(redhat-operators).
      olm_operator_source_namespace:
        type: str
        default: openshift-marketplace
        description: The CatalogSource's namespace.
      olm_operator_channel:
        type: str
        description: The channel. Without it, the Subscription's present one, else the package's default.
      olm_operator_version:
        type: str
        description: The version to install or upgrade to, and to stay at, such as C(1.2.0).
      olm_operator_csv:
        type: str
        description: The name of that version's ClusterServiceVersion, if it is not C(PACKAGE.vVERSION).
      olm_operator_approval:
        type: str
        choices: ["", Automatic, Manual]
        description: >-
          Without it, C(Manual) if a version is asked for, else the Subscription's present one, else C(Automatic).
      olm_operator_approve_also:
        type: list
        elements: str
        default: []
        description: Other packages, or ClusterServiceVersions, that an InstallPlan may install or upgrade as well.
      olm_operator_config:
        type: dict
        default: {}
        description: The Subscription's C(spec.config).
      olm_operator_create_namespace:
        type: bool
        default: false
        description: Whether to create the namespace.
      olm_operator_target_namespaces:
        type: list
        elements: str
        default: []
        description: The namespaces to watch, if an OperatorGroup has to be made. Without any, all.
      olm_operator_kubeconfig:
        type: raw
        description: >-
          A kubeconfig, as a path or a dict. Other connection options come from C(module_defaults) or the environment.
      olm_operator_context:
        type: str
        description: The context of the kubeconfig.
      olm_operator_timeout:
        type: raw
        default: 600
        description: How long each wait may take, in seconds or as text such as C(10m).
      olm_operator_grace:
        type: raw
        default: 60
        description: How long a fault that could heal may last.
      olm_operator_artifacts_dir:
        type: str
        default: ""
        description: Where on the controller a failed wait saves its evidence. Without it, C(SETTLED_ARTIFACTS_DIR).
