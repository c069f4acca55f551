---
helm_chart_upgrade_namespace: kube-system
helm_chart_upgrade_values: {}
helm_chart_upgrade_reset_values: false
helm_chart_upgrade_chart: ""
helm_chart_upgrade_repo: ""
helm_chart_upgrade_target_namespace: ""
helm_chart_upgrade_skip_if_absent: false
helm_chart_upgrade_app_version: ""
helm_chart_upgrade_verify: []
helm_chart_upgrade_no_log: true
helm_chart_upgrade_kubeconfig: ""
helm_chart_upgrade_context: ""
helm_chart_upgrade_timeout: 15m
helm_chart_upgrade_grace: 60
helm_chart_upgrade_artifacts_dir: ""
