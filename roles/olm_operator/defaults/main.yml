---
olm_operator_source_namespace: openshift-marketplace
olm_operator_channel: ""
olm_operator_version: ""
olm_operator_csv: ""
olm_operator_approval: ""
olm_operator_approve_also: []
olm_operator_config: {}
olm_operator_create_namespace: false
olm_operator_target_namespaces: []
olm_operator_kubeconfig: ""
olm_operator_context: ""
olm_operator_timeout: 600
olm_operator_grace: 60
olm_operator_artifacts_dir: ""
