---
helm_upgrade_chart_version: ""
helm_upgrade_chart_repo_url: ""
helm_upgrade_values: {}
helm_upgrade_values_files: []
helm_upgrade_create_namespace: false
helm_upgrade_binary_path: ""
helm_upgrade_repair: resume
helm_upgrade_stale_after: 10m
helm_upgrade_allow_uninstall: false
helm_upgrade_on_failure: keep
helm_upgrade_no_log: true
helm_upgrade_kubeconfig: ""
helm_upgrade_context: ""
helm_upgrade_timeout: 15m
helm_upgrade_grace: 60
helm_upgrade_artifacts_dir: ""
