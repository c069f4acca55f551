# Argo CD, Argo Workflows, and the analyses of Argo Rollouts.

# An Application has no observed generation: status.sync.comparedTo says which spec its status is about. That copy
# leaves out empty values which the spec may spell out, but for those in Helm's valuesObject, where false matters.
# It may also have a destination's server where the spec has only its name.
# A failed sync stays in the status for good. It counts only if it was of what is wanted now, and either left the
# application out of sync or had a hook fail.
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  source: argoproj/argo-cd controller/appcontroller.go
  description: It is Synced and Healthy for the source in its spec, and no operation is running
  owned: false
  inProgress: >-
    has(self.operation) || status.?operationState.?phase.orValue('') in ['Running', 'Terminating'] ||
    metadata.?annotations[?'argocd.argoproj.io/refresh'].hasValue() ||
    !status.?conditions.orValue([]).exists(c, c.type == 'InvalidSpecError') && (has(spec.sourceHydrator) ?
      metadata.?annotations[?'argocd.argoproj.io/hydrate'].hasValue() ||
      cel.bind(hydration, status.sourceHydrator.currentOperation,
        hydration.phase == 'Hydrating' || withoutEmpty(hydration.sourceHydrator) != withoutEmpty(spec.sourceHydrator)) :
      cel.bind(compared, status.sync.comparedTo, cel.bind(sides, [spec, compared].map(side, [
          dyn(side.?destination.?namespace.orValue('')),
          dyn(['server', 'name'].filter(key, spec.?destination[?key].orValue('') != '')
            .map(key, side.?destination[?key].orValue(''))),
          dyn(has(compared.ignoreDifferences) ? withoutEmpty(side.?ignoreDifferences.orValue([])) : []),
          dyn((size(side.?sources.orValue([])) > 0 ? side.sources : [side.source])
            .map(s, [withoutEmpty(s), s.?helm.?valuesObject.orValue({})]))
        ]), sides[0] != sides[1])))
  failed: >-
    status.operationState.phase in ['Failed', 'Error'] &&
    cel.bind(tried, status.operationState.syncResult,
      tried.?revision.orValue('') == status.sync.?revision.orValue('') &&
      tried.?revisions.orValue([]) == status.sync.?revisions.orValue([]) &&
      (has(tried.sources) ? tried.sources == status.sync.comparedTo.sources :
        tried.source == status.sync.comparedTo.source) &&
      (status.sync.status == 'OutOfSync' ||
        tried.resources.exists(r, has(r.hookType) && r.hookPhase in ['Failed', 'Error'])))
  awaitingApproval: >-
    status.sync.status == 'OutOfSync' &&
    !(spec.?syncPolicy.?automated.hasValue() && spec.syncPolicy.automated.?enabled.orValue(true))
  degraded: >-
    status.health.status == 'Degraded' || status.conditions.exists(c, c.type.endsWith('Error')) ||
    has(spec.sourceHydrator) && status.sourceHydrator.currentOperation.phase == 'Failed'
  current: status.sync.status == 'Synced' && status.health.status == 'Healthy'
  message: >-
    verdict == 'failed' ? 'its sync failed: ' + status.operationState.?message.orValue('') :
    verdict == 'awaitingApproval' ? 'it is out of sync, and syncs only when asked: argocd app sync ' + metadata.name :
    status.?operationState.?phase.orValue('') == 'Running' ?
      ['a sync is running', ?status.operationState.?message].join(': ') :
    verdict == 'inProgress' ? 'Argo CD has yet to act on the latest change' :
    has(spec.sourceHydrator) && status.?sourceHydrator.?currentOperation.?phase.orValue('') == 'Failed' ?
      'its hydration failed: ' + status.sourceHydrator.currentOperation.?message.orValue('') :
    (['it is %s and %s'.format([status.?sync.?status.orValue('Unknown'), status.?health.?status.orValue('Unknown')])] +
      status.?conditions.orValue([]).filter(c, c.type.endsWith('Error')).map(c, c.type + ': ' + c.message) +
      status.?resources.orValue([]).filter(r, r.?health.?status.orValue('') == 'Degraded')
        .map(r, [r.kind + ' ' + r.name, ?r.health.?message].join(': '))).join('; ')
  warning: >-
    status.?operationState.?phase.orValue('') in ['Failed', 'Error'] ?
      'its last sync failed: ' + status.operationState.?message.orValue('') : ''

# A suspended Workflow is Running. A suspend step resumes by itself if its template has a duration.
- apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  source: argoproj/argo-workflows pkg/apis/workflow/v1alpha1/workflow_phase.go
  description: Its phase is Succeeded
  task: true
  failed: status.phase in ['Failed', 'Error']
  awaitingApproval: >-
    status.phase == 'Running' && (spec.?suspend.orValue(false) ||
      status.nodes.exists(id, cel.bind(node, status.nodes[id], node.type == 'Suspend' && node.phase == 'Running' &&
        status.?storedWorkflowTemplateSpec.orValue(spec).templates.exists(t,
          t.name == node.templateName && !has(t.suspend.duration)))))
  current: status.phase == 'Succeeded'
  message: >-
    verdict == 'awaitingApproval' ?
      'it is suspended: argo resume -n %s %s'.format([metadata.namespace, metadata.name]) :
    (['its phase is ' + status.phase, ?status.?message] +
      status.?nodes.orValue({}).map(id, status.nodes[id])
        .filter(n, verdict == 'failed' && n.type == 'Pod' && n.?phase.orValue('') in ['Failed', 'Error'])
        .map(n, ['step ' + n.displayName, ?n.?message].join(': ')).sort()).join('; ')

- apiVersion: argoproj.io/v1alpha1
  kind: AnalysisRun
  source: argoproj/argo-rollouts analysis/analysis.go
  description: Its phase is Successful
  inProgress: status.phase in ['Pending', 'Running']
  failed: status.phase in ['Failed', 'Error', 'Inconclusive']
  current: status.phase == 'Successful'
  message: >-
    (['its phase is ' + status.phase, ?status.?message] +
      status.?metricResults.orValue([]).filter(m, m.phase != 'Successful')
        .map(m, ['metric %s is %s'.format([m.name, m.phase]), ?m.?message].join(': '))).join('; ')
  warning: "spec.?terminate.orValue(false) ? 'it was told to stop, and may not have taken every measurement' : ''"

# A CronWorkflow has no status until it first runs or is found at fault.
- apiVersion: argoproj.io/v1alpha1
  kind: CronWorkflow
  source: argoproj/argo-workflows workflow/cron/operator.go
  description: It reports no error in its spec or in submitting a Workflow
  owned: false
  degraded: isTrue('SpecError') || isTrue('SubmissionError')
  current: 'true'
  message: "describe(isTrue('SpecError') ? 'SpecError' : 'SubmissionError')"
  warning: "spec.?suspend.orValue(false) ? 'it is suspended' : ''"
