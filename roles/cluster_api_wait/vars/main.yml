---
_cluster_api_wait_connection: >-
  {{ {'kubeconfig': cluster_api_wait_kubeconfig, 'context': cluster_api_wait_context}
     | dict2items | selectattr('value') | items2dict }}
_cluster_api_wait_label: cluster.x-k8s.io/provider
_cluster_api_wait_targets: >-
  {%- set targets = [] -%}
  {%- set deployments = {'kind': 'Deployment', 'all_namespaces': true} -%}
  {%- if not cluster_api_wait_providers and not cluster_api_wait_components -%}
  {%-   set others = [_cluster_api_wait_label] -%}
  {%-   for provider in cluster_api_wait_images -%}
  {%-     set _ = others.append(_cluster_api_wait_label ~ '!=' ~ provider) -%}
  {%-   endfor -%}
  {%-   set count = [0, cluster_api_wait_min_count | int - cluster_api_wait_images | length] | max -%}
  {%-   set _ = targets.append(dict(deployments, label_selectors=others, min_count=count)) -%}
  {%- endif -%}
  {%- for provider in (_cluster_api_wait_named + cluster_api_wait_images | list) | unique -%}
  {%-   set image = cluster_api_wait_images.get(provider, {}) -%}
  {%-   set _ = targets.append(dict(deployments,
          label_selectors=[_cluster_api_wait_label ~ '=' ~ provider],
          images=image if image is mapping else {'manager': image})) -%}
  {%- endfor -%}
  {%- for path in [cluster_api_wait_components] | flatten | select -%}
  {%-   set _ = targets.append({'src': path, 'match_images': true}) -%}
  {%- endfor -%}
  {{ targets }}
_cluster_api_wait_named: "{{ [cluster_api_wait_providers] | flatten | select | list }}"
