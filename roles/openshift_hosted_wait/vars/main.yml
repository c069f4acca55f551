---
_openshift_hosted_wait_connection: >-
  {{ {'kubeconfig': openshift_hosted_wait_kubeconfig, 'context': openshift_hosted_wait_context}
     | dict2items | selectattr('value') | items2dict }}
_openshift_hosted_wait_routers: "{{ openshift_hosted_routers | default([{}]) if openshift_hosted_wait_routers | bool else [] }}"
_openshift_hosted_wait_targets: >-
  {%- set targets = [] -%}
  {%- for router in _openshift_hosted_wait_routers -%}
  {%-   set _ = targets.append({
          'name': router.name | default('router', true),
          'namespace': router.namespace | default('default', true)}) -%}
  {%- endfor -%}
  {%- if openshift_hosted_wait_registry | bool -%}
  {%-   set _ = targets.append({
          'name': openshift_hosted_registry_name | default('docker-registry', true),
          'namespace': openshift_hosted_registry_namespace | default('default', true)}) -%}
  {%- endif -%}
  {{ targets }}
