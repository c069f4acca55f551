---
- name: Wait for the routers and the registry
  module_defaults:
    group/settled.k8s.roles: "{{ _openshift_hosted_wait_connection }}"
  settled.k8s.rollout_status:
    kind: DeploymentConfig
    targets: "{{ _openshift_hosted_wait_targets }}"
    timeout: "{{ openshift_hosted_wait_timeout }}"
    grace: "{{ openshift_hosted_wait_grace }}"
    artifacts_dir: "{{ openshift_hosted_wait_artifacts_dir | default(omit, true) }}"
  when: _openshift_hosted_wait_targets | length > 0
  register: openshift_hosted_wait_result
