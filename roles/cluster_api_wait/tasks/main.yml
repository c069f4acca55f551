---
# The names go into selectors, where a comma or a bracket would be syntax.
- name: Check the names of the providers
  ansible.builtin.assert:
    that: (_cluster_api_wait_named + cluster_api_wait_images | list) | reject('match', '[A-Za-z0-9._-]+$') | list == []
    fail_msg: A provider is named by its cluster.x-k8s.io/provider label, such as cluster-api or infrastructure-aws.
    quiet: true

# An upgrade scales a provider to zero, deletes it and creates it again.
- name: Wait for the providers
  module_defaults:
    group/settled.k8s.roles: "{{ _cluster_api_wait_connection }}"
  settled.k8s.rollout_status:
    targets: "{{ _cluster_api_wait_targets }}"
    min_replicas: 1
    on_delete: wait
    timeout: "{{ cluster_api_wait_timeout }}"
    grace: "{{ cluster_api_wait_grace }}"
    artifacts_dir: "{{ cluster_api_wait_artifacts_dir | default(omit, true) }}"
  register: cluster_api_wait_result
