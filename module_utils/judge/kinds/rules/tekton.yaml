# Tekton. Succeeded is Unknown until a run is over, retries included, and then never changes.

- apiVersion: tekton.dev/v1
  kinds: [PipelineRun, TaskRun]
  source: tektoncd/pipeline pkg/reconciler/taskrun/taskrun.go
  description: It has Succeeded
  task: true
  inProgress: condition('Succeeded').status == 'Unknown'
  failed: isFalse('Succeeded')
  current: isTrue('Succeeded')
  message: describe('Succeeded')
