# Elastic Cloud on Kubernetes. status.version is the oldest version that still runs.
# While its orchestration is paused the operator records the generation, and only a message says that a change is held
# back. Under managed=false it records nothing.

# A lone node has nowhere to put the replica of a shard, so it may be yellow for good.
# CEL has no sum, so the nodes are counted as the items of a list.
- apiVersion: elasticsearch.k8s.elastic.co/v1
  kind: Elasticsearch
  source: elastic/cloud-on-k8s pkg/controller/elasticsearch/elasticsearch_controller.go
  description: It is Ready and green (or yellow, with one node), with all its nodes, at the version in its spec
  paused: &held >-
    metadata.annotations['eck.k8s.elastic.co/pause-orchestration'] == 'true' &&
    isTrue('OrchestrationPaused') && condition('OrchestrationPaused').message.contains('changes are pending') ||
    metadata.annotations['eck.k8s.elastic.co/managed'] == 'false' &&
    status.?observedGeneration.orValue(0) < metadata.generation
  inProgress: >-
    status.phase in ['ApplyingChanges', 'MigratingData'] ||
    isTrue('OrchestrationPaused') && condition('OrchestrationPaused').message.contains('changes are pending')
  stalled: status.phase == 'Invalid'
  degraded: status.phase == 'Stalled' || status.health == 'red'
  current: >-
    cel.bind(wanted, spec.nodeSets.map(set, lists.range(set.?count.orValue(0))).flatten().size(),
      status.phase == 'Ready' && (status.health == 'green' || status.health == 'yellow' && wanted == 1) &&
      status.availableNodes == wanted && status.?version.orValue(spec.version) == spec.version)
  message: >-
    verdict == 'paused' ? 'an annotation of eck.k8s.elastic.co keeps the operator from applying its latest change' :
    verdict == 'inProgress' && status.phase == 'Ready' ? 'the operator has yet to resume' :
    (['its phase is %s and its health %s, with %d nodes available'.format(
        [status.phase, status.?health.orValue('unknown'), status.?availableNodes.orValue(0)])] +
      (status.?version.orValue(spec.version) != spec.version ? ['it still runs ' + status.version] : []) +
      (isFalse('ReconciliationComplete') ? [describe('ReconciliationComplete')] : [])).join('; ')
  warning: "status.health == 'yellow' ? 'its health is yellow: some shards have no replica' : ''"

# One of these that is scaled to zero is red. While an association is not established, the operator records the
# generation, applies nothing, and leaves the health as it was. An association's status is a word, or a map of words.
- apiVersion: kibana.k8s.elastic.co/v1
  kind: Kibana
  source: elastic/cloud-on-k8s pkg/controller/kibana/driver.go
  description: &green It is green, with all its nodes, at the version in its spec, and its associations are established
  paused: *held
  inProgress: &resuming >-
    isTrue('OrchestrationPaused') && condition('OrchestrationPaused').message.contains('changes are pending')
  degraded: &red >-
    status.health == 'red' &&
    self.?spec.?count.or(self.?spec.?deployment.?replicas).or(self.?spec.?statefulSet.?replicas).orValue(1) > 0
  current: &available >-
    status.filter(key, key.matches('ssociations?Status$')).all(key,
      type(status[key]) == string ? status[key] in ['', 'Established'] :
      status[key].all(name, status[key][name] == 'Established')) &&
    cel.bind(wanted, self.?spec.?count.or(self.?spec.?deployment.?replicas).or(self.?spec.?statefulSet.?replicas),
      wanted == optional.of(0) ? has(status.observedGeneration) && status.?availableNodes.orValue(0) == 0 :
      status.health == 'green' &&
      cel.bind(nodes, status.?availableNodes.orValue(0), nodes == wanted.or(status.?expectedNodes).orValue(nodes)) &&
      (!has(status.version) || status.version == spec.version))
  message: &health >-
    verdict == 'paused' ? 'an annotation of eck.k8s.elastic.co keeps the operator from applying its latest change' :
    verdict == 'inProgress' ? 'the operator has yet to resume' :
    (['its health is %s, with %d nodes available'.format(
        [status.?health.orValue('unknown'), status.?availableNodes.orValue(0)])] +
      (has(status.version) && status.version != spec.version ? ['it still runs ' + status.version] : []) +
      status.filter(key, key.matches('ssociations?Status$') && status[key] != 'Established').sort()
        .map(key, '%s is %s'.format([key, status[key]]))).join('; ')

- apiVersion: apm.k8s.elastic.co/v1
  kind: ApmServer
  source: elastic/cloud-on-k8s pkg/controller/apmserver/controller.go
  description: *green
  paused: *held
  inProgress: *resuming
  degraded: *red
  current: *available
  message: *health

- apiVersion: beat.k8s.elastic.co/v1beta1
  kind: Beat
  source: elastic/cloud-on-k8s pkg/controller/beat/common/reconcile.go
  description: *green
  paused: *held
  inProgress: *resuming
  degraded: *red
  current: *available
  message: *health

- apiVersion: agent.k8s.elastic.co/v1alpha1
  kind: Agent
  source: elastic/cloud-on-k8s pkg/controller/agent/health.go
  description: *green
  paused: *held
  inProgress: *resuming
  degraded: *red
  current: *available
  message: *health

- apiVersion: logstash.k8s.elastic.co/v1alpha1
  kind: Logstash
  source: elastic/cloud-on-k8s pkg/controller/logstash/health.go
  description: *green
  paused: *held
  inProgress: *resuming
  degraded: *red
  current: *available
  message: *health

- apiVersion: enterprisesearch.k8s.elastic.co/v1
  kind: EnterpriseSearch
  source: elastic/cloud-on-k8s pkg/controller/enterprisesearch/enterprisesearch_controller.go
  description: *green
  paused: *held
  inProgress: *resuming
  degraded: *red
  current: *available
  message: *health

- apiVersion: maps.k8s.elastic.co/v1alpha1
  kind: ElasticMapsServer
  source: elastic/cloud-on-k8s pkg/controller/maps/controller.go
  description: *green
  paused: *held
  inProgress: *resuming
  degraded: *red
  current: *available
  message: *health
