---
openshift_hosted_wait_routers: "{{ openshift_hosted_manage_router | default(true) | bool }}"
openshift_hosted_wait_registry: "{{ openshift_hosted_manage_registry | default(true) | bool }}"
openshift_hosted_wait_kubeconfig: >-
  {{ openshift.common.config_base ~ '/master/admin.kubeconfig' if openshift.common.config_base is defined else '' }}
openshift_hosted_wait_context: ""
openshift_hosted_wait_timeout: 600
openshift_hosted_wait_grace: 60
openshift_hosted_wait_artifacts_dir: ""
