---
# No cluster ever reports a part of a version, so it would be waited for until the timeout.
- name: Check the version
  ansible.builtin.assert:
    that: openshift_cluster_wait_version | default('', true) | string is match('$|[0-9]+[.][0-9]+[.][0-9]+')
    fail_msg: openshift_cluster_wait_version must be a whole version, such as 4.18.2.
    quiet: true

- name: Wait until the cluster has settled
  module_defaults:
    group/settled.k8s.roles: "{{ _openshift_cluster_wait_connection }}"
  settled.k8s.rollout_status:
    targets: "{{ _openshift_cluster_wait_targets }}"
    exclude: "{{ _openshift_cluster_wait_excluded }}"
    stable_for: "{{ openshift_cluster_wait_stable_for }}"
    timeout: "{{ openshift_cluster_wait_timeout }}"
    grace: "{{ openshift_cluster_wait_grace }}"
    artifacts_dir: "{{ openshift_cluster_wait_artifacts_dir | default(omit, true) }}"
  register: openshift_cluster_wait_result
