---
_openshift_cluster_wait_connection: >-
  {{ {'kubeconfig': openshift_cluster_wait_kubeconfig, 'context': openshift_cluster_wait_context}
     | dict2items | selectattr('value') | items2dict }}
_openshift_cluster_wait_excluded: >-
  {{ [openshift_cluster_wait_exclude] | flatten | select
     | map('regex_replace', '^(?!.*/)', 'clusteroperator/') | list }}
_openshift_cluster_wait_cluster: {api_version: config.openshift.io/v1, kind: ClusterVersion, name: version}
_openshift_cluster_wait_operators: {api_version: config.openshift.io/v1, kind: ClusterOperator}

# The ClusterVersion is Failing while any operator is unwell, even one that is left out. This is its rule but for that.
_openshift_cluster_wait_lenient: >-
  isTrue('Available') && !isTrue('Progressing')
  && status.history[0].state == 'Completed' && status.history[0].version == status.desired.version
  && spec.?desiredUpdate.?version.orValue('') in ['', status.desired.version]
  && spec.?desiredUpdate.?image.orValue('') in ['', status.desired.image]
  && status.conditions.all(c, c.type != 'Failing' || c.status != 'True'
  || c.?reason.orValue('').matches('^ClusterOperators?(Degraded|NotAvailable)$'))

# expect takes the place of a custom resource's rule, so the version is asked for by targets of its own.
_openshift_cluster_wait_targets: >-
  {%- set cluster, operators = _openshift_cluster_wait_cluster, _openshift_cluster_wait_operators -%}
  {%- set lenient = _openshift_cluster_wait_excluded | select('match', '(?i)(co|clusteroperator[^/]*)/') | list -%}
  {%- set targets = [dict(cluster, ready_when=_openshift_cluster_wait_lenient) if lenient else cluster, operators] -%}
  {%- if openshift_cluster_wait_pools | bool -%}
  {%-   set _ = targets.append({'api_version': 'machineconfiguration.openshift.io/v1', 'kind': 'MachineConfigPool'}) -%}
  {%- endif -%}
  {%- set _ = targets.append({'api_version': 'v1', 'kind': 'Node'}) -%}
  {%- if openshift_cluster_wait_version -%}
  {%-   set _ = targets.append(dict(cluster, expect=[
          {'path': '.status.history[0].version', 'equals': openshift_cluster_wait_version},
          {'path': '.status.history[0].state', 'equals': 'Completed'}])) -%}
  {%-   set _ = targets.append(dict(operators, expect=[
          {'path': '.status.versions[?(@.name=="operator")].version', 'equals': openshift_cluster_wait_version}])) -%}
  {%- endif -%}
  {{ targets }}
