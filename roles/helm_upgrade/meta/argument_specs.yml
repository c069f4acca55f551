---
argument_specs:
  main:
    short_description: Unlock a Helm release, upgrade it, and wait for that revision
    description:
      - Needs the collection kubernetes.core and the helm program. Installs the release if it is absent.
      - The results are left in C(helm_upgrade_unlocked) and C(helm_upgrade_result).
    options:
      helm_upgrade_name:
        type: str
        required: true
        description: The release's name.
      helm_upgrade_namespace:
        type: str
        required: true
        description: Its namespace.
      helm_upgrade_chart_ref:
        type: str
        required: true
        description: The chart, as kubernetes.core.helm takes it.
      helm_upgrade_chart_version:
        type: str
        description: The chart's version. Without it, the latest.
      helm_upgrade_chart_repo_url:
        type: str
        description: The chart's repository.
      helm_upgrade_values:
        type: dict
        default: {}
        description: The release's values.
      helm_upgrade_values_files:
        type: list
        elements: str
        default: []
        description: Files of values.
      helm_upgrade_create_namespace:
        type: bool
        default: false
        description: Whether to create the namespace.
      helm_upgrade_binary_path:
        type: str
        description: The helm program, if it is not on the PATH.
      helm_upgrade_repair:
        type: str
        choices: [never, rollback, mark_failed]
        default: rollback
        description: What to do about a stuck operation.
      helm_upgrade_stale_after:
        type: raw
        default: 10m
        description: How long an operation must be still to be stuck.
      helm_upgrade_allow_uninstall:
        type: bool
        default: false
        description: Lets the repair uninstall a release that was never deployed, or finish a stuck uninstall.
      helm_upgrade_on_failure:
        type: str
        choices: [keep, rollback]
        default: keep
        description: Whether to roll back a revision that fails. The role fails either way.
      helm_upgrade_no_log:
        type: bool
        default: true
        description: Hides the result of kubernetes.core.helm, which holds the values.
      helm_upgrade_kubeconfig:
        type: raw
        description: A kubeconfig, as a path or a dict. Other connection options come from C(module_defaults) or the environment.
      helm_upgrade_context:
        type: str
        description: The context of the kubeconfig.
      helm_upgrade_timeout:
        type: raw
        default: 15m
        description: How long each wait may take, in seconds or as text such as C(10m).
      helm_upgrade_grace:
        type: raw
        default: 60
        description: How long a fault that could heal may last.
