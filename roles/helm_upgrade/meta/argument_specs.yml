---
argument_specs:
  main:
    short_description: Upgrade a Helm release once it is unlocked, and wait for that revision
    description:
      - Needs the helm program, version 3 or 4. Installs the release if it is absent.
      - Runs Helm if the chart or the values have changed, or the last revision has failed, and watches its hooks.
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
        description: The chart, as Helm takes it, such as a folder, an archive, C(repo/name) or a URL.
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
        description: Values as for Helm's C(--set). They reach Helm in a private file.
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
          A program that changes the rendered manifests. With Helm 4, a plugin's name.
      helm_upgrade_skip_crds:
        type: bool
        description: Do not install the chart's C(crds) folder.
      helm_upgrade_dependency_update:
        type: bool
        description: Fetch the dependencies of a chart that is a folder.
      helm_upgrade_update_repo_cache:
        type: bool
        description: Run C(helm repo update) first.
      helm_upgrade_disable_hook:
        type: bool
        description: Run no hooks.
      helm_upgrade_hook_timeout:
        type: str
        description:
          How long Helm waits for each hook, such as C(10m). Without it, a hook that is running has
          C(helm_upgrade_timeout) or 5 minutes, whichever is more, and one that gets nowhere has whichever is less.
      helm_upgrade_force:
        type: bool
        description: Upgrade even if nothing has changed, and replace objects instead of patching them.
      helm_upgrade_history_max:
        type: int
        description: How many revisions Helm keeps. 0 keeps all.
      helm_upgrade_reuse_values:
        type: bool
        description: Merge the values into those of the last revision.
      helm_upgrade_reset_then_reuse_values:
        type: bool
        description: Likewise, but with the new chart's defaults.
      helm_upgrade_reset_values:
        type: bool
        description: Forget the last revision's values. True unless they are to be reused.
      helm_upgrade_insecure_skip_tls_verify:
        type: bool
        description: Do not check the certificate of the chart's server.
      helm_upgrade_plain_http:
        type: bool
        description: Reach an OCI registry without TLS.
      helm_upgrade_take_ownership:
        type: bool
        description: Adopt objects that exist and are not the release's.
      helm_upgrade_skip_schema_validation:
        type: bool
        description: Do not check the values against the chart's schema.
      helm_upgrade_server_side:
        type: str
        description: Whether Helm 4 applies on the server, as C(auto), C(true) or C(false).
      helm_upgrade_force_conflicts:
        type: bool
        description: Let Helm 4 take fields from other managers.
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
        description:
          If false, the result has Helm's C(command) and C(stdout) under C(helm), and C(--diff) shows the manifests.
          Both may show values.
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
        description: How long a fault that could heal may last, in a hook or a workload.
      helm_upgrade_artifacts_dir:
        type: str
        default: ""
        description: Where on the controller a failed wait saves its evidence. Without it, C(SETTLED_ARTIFACTS_DIR).
      helm_upgrade_include:
        type: list
        elements: str
        description:
          What to add to the result, as in helm_release_state. C(logs) has those of the hooks that Helm has deleted too.
