# Elastic Cloud on Kubernetes. status.version is the oldest version that still runs.

# A lone node has nowhere to put the replica of a shard, so it may be yellow for good.
# CEL has no sum, so the nodes are counted as the items of a list.
- apiVersion: elasticsearch.k8s.elastic.co/v1
  kind: Elasticsearch
  source: elastic/cloud-on-k8s pkg/apis/elasticsearch/v1/status.go
  description: It is Ready and green (or yellow, with one node), with all its nodes, at the version in its spec
  inProgress: status.phase in ['ApplyingChanges', 'MigratingData']
  stalled: status.phase == 'Invalid'
  degraded: status.phase == 'Stalled' || status.health == 'red'
  current: >-
    cel.bind(wanted, spec.nodeSets.map(set, lists.range(set.?count.orValue(0))).flatten().size(),
      status.phase == 'Ready' && (status.health == 'green' || status.health == 'yellow' && wanted == 1) &&
      status.availableNodes == wanted && status.?version.orValue(spec.version) == spec.version)
  message: >-
    (['its phase is %s and its health %s, with %d nodes available'.format(
        [status.phase, status.?health.orValue('unknown'), status.?availableNodes.orValue(0)])] +
      (status.?version.orValue(spec.version) != spec.version ? ['it still runs ' + status.version] : []) +
      (isFalse('ReconciliationComplete') ? [describe('ReconciliationComplete')] : [])).join('; ')
  warning: "status.health == 'yellow' ? 'its health is yellow: some shards have no replica' : ''"

# One of these that is scaled to zero is red.
- apiVersion: kibana.k8s.elastic.co/v1
  kind: Kibana
  source: elastic/cloud-on-k8s pkg/apis/common/v1/common.go
  description: &green It is green, with all its nodes, at the version in its spec
  degraded: &red status.health == 'red' && self.?spec.?count.orValue(1) > 0
  current: &available >-
    cel.bind(wanted, self.?spec.?count.or(status.?expectedNodes),
      wanted == optional.of(0) ? has(status.observedGeneration) && status.?availableNodes.orValue(0) == 0 :
      status.health == 'green' && (!wanted.hasValue() || status.?availableNodes.orValue(0) == wanted.value()) &&
      (!has(status.version) || status.version == spec.version))
  message: &health >-
    'its health is %s, with %d nodes available'.format(
      [status.?health.orValue('unknown'), status.?availableNodes.orValue(0)]) +
    (has(status.version) && status.version != spec.version ? '; it still runs ' + status.version : '')

- apiVersion: apm.k8s.elastic.co/v1
  kind: ApmServer
  source: elastic/cloud-on-k8s pkg/apis/common/v1/common.go
  description: *green
  degraded: *red
  current: *available
  message: *health

- apiVersion: beat.k8s.elastic.co/v1beta1
  kind: Beat
  source: elastic/cloud-on-k8s pkg/apis/beat/v1beta1/beat_types.go
  description: *green
  degraded: *red
  current: *available
  message: *health

- apiVersion: agent.k8s.elastic.co/v1alpha1
  kind: Agent
  source: elastic/cloud-on-k8s pkg/apis/agent/v1alpha1/agent_types.go
  description: *green
  degraded: *red
  current: *available
  message: *health

- apiVersion: logstash.k8s.elastic.co/v1alpha1
  kind: Logstash
  source: elastic/cloud-on-k8s pkg/apis/logstash/v1alpha1/logstash_types.go
  description: *green
  degraded: *red
  current: *available
  message: *health
