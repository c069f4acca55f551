---
_helm_upgrade_reuses: >-
  {{ helm_upgrade_reuse_values | default(false) | bool
     or helm_upgrade_reset_then_reuse_values | default(false) | bool }}
_helm_upgrade_else: "{{ _helm_upgrade_cluster.helm_defaults }}"
_helm_upgrade_set_values: "{{ helm_upgrade_set_values | default(_helm_upgrade_else.set_values) | default([], true) }}"
_helm_upgrade_private: >-
  {{ [helm_upgrade_values, _helm_upgrade_present.status.release_values | default({}),
      {'token': _helm_upgrade_cluster.connection.api_key | default('')},
      {'secret': _helm_upgrade_set_files.results | default([]) | selectattr('content', 'defined')
                 | map(attribute='content') | map('b64decode') | list}]
     + [_helm_upgrade_merged.text | default('')]
     + _helm_upgrade_files.results | default([]) | selectattr('content', 'defined')
       | map(attribute='content') | map('b64decode') | list }}
