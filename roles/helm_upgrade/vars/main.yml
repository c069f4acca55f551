---
_helm_upgrade_private: >-
  {{ [helm_upgrade_values, _helm_upgrade_present.status.release_values | default({}),
      {'token': _helm_upgrade_cluster.connection.api_key | default('')}]
     + _helm_upgrade_files.results | default([]) | selectattr('content', 'defined')
       | map(attribute='content') | map('b64decode') | list }}
