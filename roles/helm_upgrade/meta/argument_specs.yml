---
argument_specs:
  main:
    short_description: Upgrade a Helm release once it is unlocked, and wait for that revision
    description:
      - Needs the collection kubernetes.core and the helm program. Installs the release if it is absent.
      - The results are left in C(helm_upgrade_unlocked) and C(helm_upgrade_result).
    examples: |
      - name: Upgrade the shop
        ansible.builtin.import_role:
          name: settled.k8s.helm_upgrade
        vars:
          helm_upgrade_name: shop
          helm_upgrade_namespace: shop
          helm_upgrade_chart_ref: ./shop-2.4.1.tgz
          helm_upgrade_values: {replicas: 3}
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
      helm_upgrade_set_values:
        type: list
        elements: dict
        description: Values as for Helm's C(--set). They reach Helm in a private file. Needs kubernetes.core 2.4.
        options:
          value:
            type: str
            required: true
            description: Such as C(image.tag=2.4.1).
          value_type:
            type: str
            choices: [raw, string, json, file]
            default: raw
            description: How Helm reads it.
      helm_upgrade_post_renderer:
        type: str
        description:
          A program that changes the rendered manifests. With Helm 4, a plugin's name. Needs kubernetes.core 2.4.
      helm_upgrade_skip_crds:
        type: bool
        description: Do not install the chart's C(crds) folder. Needs kubernetes.core 1.2.
      helm_upgrade_dependency_update:
        type: bool
        description: Fetch the dependencies of a chart that is a folder. Needs kubernetes.core 2.4.
      helm_upgrade_update_repo_cache:
        type: bool
        description: Run C(helm repo update) first.
      helm_upgrade_disable_hook:
        type: bool
        description: Run no hooks.
      helm_upgrade_hook_timeout:
        type: str
        description:
          How long Helm waits for each hook, such as C(10m). It is the module's C(timeout). Needs kubernetes.core 2.3.
      helm_upgrade_force:
        type: bool
        description: Upgrade even if nothing has changed, and replace objects instead of patching them.
      helm_upgrade_history_max:
        type: int
        description: How many revisions Helm keeps. 0 keeps all. Needs kubernetes.core 2.2.
      helm_upgrade_reuse_values:
        type: bool
        description: Merge the values into those of the last revision. Needs kubernetes.core 3.0.
      helm_upgrade_reset_then_reuse_values:
        type: bool
        description: Likewise, but with the new chart's defaults. Needs kubernetes.core 6.0.
      helm_upgrade_reset_values:
        type: bool
        description: Forget the last revision's values. True unless they are to be reused. Needs kubernetes.core 3.0.
      helm_upgrade_insecure_skip_tls_verify:
        type: bool
        description: Do not check the certificate of the chart's server. Needs kubernetes.core 5.3.
      helm_upgrade_plain_http:
        type: bool
        description: Reach an OCI registry without TLS. Needs kubernetes.core 6.1.
      helm_upgrade_take_ownership:
        type: bool
        description: Adopt objects that exist and are not the release's. Needs kubernetes.core 6.1.
      helm_upgrade_skip_schema_validation:
        type: bool
        description: Do not check the values against the chart's schema. Needs kubernetes.core 6.2.
      helm_upgrade_server_side:
        type: str
        description: Whether Helm 4 applies on the server, as C(auto), C(true) or C(false). Needs kubernetes.core 6.5.
      helm_upgrade_force_conflicts:
        type: bool
        description: Let Helm 4 take fields from other managers. Needs kubernetes.core 6.5.
      helm_upgrade_repair:
        type: str
        choices: [never, resume, rollback, mark_failed]
        default: resume
        description:
          What to do about a stuck operation. C(resume) only finishes a repair that was killed. Choose C(rollback) if
          no other Helm can be at work on the release.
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
