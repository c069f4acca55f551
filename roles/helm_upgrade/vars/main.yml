---
_helm_upgrade_connection: >-
  {{ {'kubeconfig': helm_upgrade_kubeconfig, 'context': helm_upgrade_context}
     | dict2items | selectattr('value') | items2dict }}
