---
_helm_chart_upgrade_connection: >-
  {{ {'kubeconfig': helm_chart_upgrade_kubeconfig, 'context': helm_chart_upgrade_context}
     | dict2items | selectattr('value') | items2dict }}
_helm_chart_upgrade_exists: "{{ _helm_chart_upgrade_found.resources | length > 0 }}"
_helm_chart_upgrade_spec: "{{ _helm_chart_upgrade_found.resources[0].spec | default({}) }}"
_helm_chart_upgrade_fault: "{{ _helm_chart_upgrade_spec.valuesContent | default('') | settled.k8s.yaml_fault }}"
# A release that gets its first HelmChart keeps the values that it was installed with.
_helm_chart_upgrade_old_values: >-
  {{ {} if _helm_chart_upgrade_fault
     else (_helm_chart_upgrade_spec.valuesContent | default('') | from_yaml or {}) if _helm_chart_upgrade_exists
     else _helm_chart_upgrade_before.status.release_values | default({}) }}
_helm_chart_upgrade_new_values: >-
  {{ helm_chart_upgrade_values if helm_chart_upgrade_reset_values | bool
     else _helm_chart_upgrade_old_values | combine(helm_chart_upgrade_values, recursive=true) }}
# valuesContent is rewritten only if it would say something else.
_helm_chart_upgrade_change: >-
  {{ {'version': helm_chart_upgrade_version | string, 'chart': helm_chart_upgrade_chart, 'repo': helm_chart_upgrade_repo,
      'targetNamespace': helm_chart_upgrade_target_namespace}
     | dict2items | selectattr('value') | items2dict
     | combine({} if _helm_chart_upgrade_exists and not _helm_chart_upgrade_fault
                     and _helm_chart_upgrade_new_values == _helm_chart_upgrade_old_values
               else {'valuesContent': _helm_chart_upgrade_new_values | to_nice_yaml(indent=2)}) }}
_helm_chart_upgrade_private: >-
  {{ [helm_chart_upgrade_values, _helm_chart_upgrade_old_values, _helm_chart_upgrade_spec.set | default({})] }}
