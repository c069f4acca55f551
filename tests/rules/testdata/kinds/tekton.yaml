- apiVersion: tekton.dev/v1
  kinds: [PipelineRun, TaskRun]
  ready: {status: {conditions: [{type: Succeeded, status: 'True', reason: Completed}]}}
  states:
    - name: running
      conditions: {Succeeded: Unknown Running 1 failed and is retried}
      want: waiting:Progressing
      says: is retried
    - name: failed
      conditions: {Succeeded: False Failed a step exited with 1}
      want: OperationFailed
      says: a step exited with 1
    - {name: new, patch: {status: null}, want: 'waiting:Progressing', says: has no status}
