---
argument_specs:
  main:
    short_description: Upgrade a k3s HelmChart, and verify that its component runs the new version
    description:
      - Needs the collection kubernetes.core and its Python library.
      - Leaves C(helm_chart_upgrade_skipped), C(helm_chart_upgrade_result) and C(helm_chart_upgrade_verified).
    examples: |
      - name: Upgrade Rancher on k3s
        ansible.builtin.import_role:
          name: settled.k8s.helm_chart_upgrade
        vars:
          helm_chart_upgrade_name: rancher
          helm_chart_upgrade_target_namespace: cattle-system
          helm_chart_upgrade_version: 2.12.1
    options:
      helm_chart_upgrade_name:
        type: str
        required: true
        description: The name of the HelmChart, and so of its release.
      helm_chart_upgrade_namespace:
        type: str
        default: kube-system
        description: The HelmChart's namespace.
      helm_chart_upgrade_version:
        type: str
        required: true
        description: The chart version to set.
      helm_chart_upgrade_values:
        type: dict
        default: {}
        description: Values to merge into those of C(spec.valuesContent).
      helm_chart_upgrade_reset_values:
        type: bool
        default: false
        description: Replace the values, instead of merging.
      helm_chart_upgrade_chart:
        type: str
        description: Sets C(spec.chart). Needed if the HelmChart does not exist.
      helm_chart_upgrade_repo:
        type: str
        description: Sets C(spec.repo).
      helm_chart_upgrade_target_namespace:
        type: str
        description: Sets C(spec.targetNamespace), where a release without a HelmChart is looked for too.
      helm_chart_upgrade_skip_if_absent:
        type: bool
        default: false
        description: Do nothing if the release is not installed.
      helm_chart_upgrade_app_version:
        type: str
        description: The app version, or a range, that the deployed chart must have.
      helm_chart_upgrade_verify:
        type: list
        elements: raw
        default: []
        description: >-
          Targets for settled.k8s.rollout_status, with C(images) or C(expect), by which the component shows its version.
          Their namespace is the release's unless they give one.
      helm_chart_upgrade_no_log:
        type: bool
        default: true
        description: Hides the results that hold values.
      helm_chart_upgrade_kubeconfig:
        type: raw
        description: A kubeconfig, as a path or a dict. Other connection options come from C(module_defaults) or the environment.
      helm_chart_upgrade_context:
        type: str
        description: The context of the kubeconfig.
      helm_chart_upgrade_timeout:
        type: raw
        default: 15m
        description: How long each wait may take, in seconds or as text such as C(10m).
      helm_chart_upgrade_grace:
        type: raw
        default: 60
        description: How long a fault that could heal may last.
      helm_chart_upgrade_artifacts_dir:
        type: str
        default: ""
        description: Where on the controller a failed wait saves its evidence. Without it, C(SETTLED_ARTIFACTS_DIR).
