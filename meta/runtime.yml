---
requires_ansible: ">=2.16.0"
action_groups:
  # One set of connection options for the tasks that write and for those that wait.
  k8s:
    - metadata:
        extend_group:
          - kubernetes.core.k8s
          - kubernetes.core.helm
    - rollout_status
    - helm_release_state
    - k8s
  # The roles set their connection variables here. As task arguments, even omitted ones would hide the user's defaults.
  roles:
    - metadata:
        extend_group:
          - settled.k8s.k8s
# An action plugin with a module's own name would keep ansible-lint from checking its arguments.
plugin_routing:
  modules:
    rollout_status:
      action_plugin: settled.k8s.run
    helm_release_state:
      action_plugin: settled.k8s.run
    k8s:
      action_plugin: settled.k8s.write_and_wait
