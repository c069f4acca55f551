package convention_test

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"settled.k8s/module_utils/judge/convention"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
)

var now = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

// clock is a cluster that tells the time, and refuses every read.
type clock struct{ object.View }

func (clock) ServerTime() time.Time { return now }

func (clock) Read(object.Query) object.ReadResult { return object.ReadResult{State: object.Denied} }

// widget is an old object at generation 2.
func widget(t *testing.T, spec, status string) *unstructured.Unstructured {
	t.Helper()
	document := "{apiVersion: example.test/v1, kind: Widget, metadata: {generation: 2}, spec: {" + spec + "}, status: {" + status + "}}"
	data, err := yaml.YAMLToJSON([]byte(document))
	o := &unstructured.Unstructured{}
	if err == nil {
		err = o.UnmarshalJSON(data)
	}
	if err != nil {
		t.Fatalf("%v in %s", err, document)
	}
	return o
}

func judge(o object.Object) verdict.Verdict {
	c := &rule.Context{Input: verdict.Input{View: clock{}, Now: now}, FirstSeen: now}
	c.Resource.HasStatus, c.FailFast, c.Grace, c.Explain = true, true, time.Minute, true
	c.Resource.Kind = o.GetObjectKind().GroupVersionKind().Kind
	return new(rule.Memory).Look(convention.Judge, c, o)
}

// word is "ready", "exists" or the reason.
func word(v verdict.Verdict) string {
	switch {
	case v.State != verdict.Ready:
		return string(v.Reason)
	case v.JudgedBy == verdict.ByExistence:
		return "exists"
	}
	return "ready"
}

// conditions spells out "Type=Status/Reason/Message".
func conditions(each ...string) string {
	var list []string
	for _, short := range each {
		kind, rest, _ := strings.Cut(short, "=")
		parts := strings.SplitN(rest+"//", "/", 4)
		list = append(list, "{type: '"+kind+"', status: '"+parts[0]+"', reason: '"+parts[1]+"', message: '"+parts[2]+"'}")
	}
	return "conditions: [" + strings.Join(list, ", ") + "]"
}

// attached is an entry in the status of a Gateway API policy.
func attached(each ...string) string {
	return "{ancestorRef: {name: a}, controllerName: example.test/a, " + conditions(each...) + "}"
}

type row struct{ spec, status, want, says string }

var ready = conditions("Ready=True")

// onlyBegun names the table whose statuses wait for what they lack, so that any other field changes the answer.
const onlyBegun = "only begun"

var tables = map[string][]row{
	"states": {
		{status: "phase: Running", want: "ready", says: "status.phase is Running"},
		{status: "state: READY", want: "ready"},
		{status: "phase: ProvisioningComplete", want: "ready"},
		{status: "phase: CompletedWithoutErrors", want: "ready"},
		{status: "phase: Provisioning", want: "Progressing"},
		{status: "status: UPDATE_IN_PROGRESS", want: "Progressing"},
		{status: "currentState: Waiting for members to be ready", want: "Progressing"},
		{status: "state: NOT_READY", want: "NotReady"},
		{status: "state: Not started", want: "NotReady"},
		{status: "state: The volume does not belong to it", want: "Degraded"},
		{status: "phase: Failed, reason: Quota, message: no room", want: "OperationFailed", says: "Failed: Quota: no room"},
		{status: "phase: CreateFailed", want: "OperationFailed"},
		{status: "phase: FailedRetrying", want: "Degraded"},
		{status: "phase: Error", want: "Degraded"},
		{status: "phase: Pending, message: cannot reach the vault", want: "Degraded", says: "cannot reach the vault"},
		{status: "health: green", want: "ready"},
		{status: "health: red, phase: Ready", want: "Degraded", says: "status.health is red"},
		{status: "health: {status: Healthy}", want: "ready"},
		{status: "applicationState: {state: FAILED}", want: "OperationFailed"},
		{status: "phase: WaitingForApproval", want: "AwaitingApproval"},
		{status: "phase: Suspended", want: "Paused"},
		{spec: "lifecycle: {desiredPhase: Suspended}", status: "phase: Suspended, engineStatus: Missing", want: "ready"},
		{spec: "state: Running", status: "phase: Stopped", want: "NotReady"},
		{spec: "state: Failed", status: "phase: Failed", want: "OperationFailed"},
		{status: "phase: Running, startedAt: '2030-01-01T11:00:00Z'", want: "Progressing"},
		{status: "phase: Running, startedAt: '2030-01-01T11:00:00Z', " + ready, want: "ready"},
		{status: "phase: Purple", want: "exists"},
		{status: "phase: Accepted", want: "Progressing", says: "only a step"},
		{status: "phase: Prepared", want: "Progressing"},
		{status: "phase: Created", want: "Progressing"},
		{status: "phase: Initialized", want: "Progressing"},
		{status: "phase: Admitted", want: "Progressing"},
		{status: "phase: Approved", want: "Progressing"},
		{status: "phase: UpgradeStarted, " + ready, want: "Progressing"},
		{status: "state: ReadyToStart", want: "Progressing"},
		{status: "state: ReadyToUse", want: "ready"},
		{status: "state: Valid", want: "ready"},
		{status: "state: Accepted", want: "exists"},
		{status: "phase: Initialized, " + conditions("Promoted=True"), want: "ready"},
		{status: "phase: Purple, " + ready, want: "ready"},
		{status: "phase: Failed, " + ready, want: "Degraded"},
		{status: "phase: Failed, " + conditions("Reconciling=True"), want: "Degraded"},
		{status: "phase: ReconcileFailed", want: "Degraded"},
		{status: "state: NOTREADY", want: "NotReady"},
		{status: "state: createfailed", want: "OperationFailed"},
		{status: "state: already", want: "exists"},
		{status: "stage: Decommissioning", want: "Progressing"},
		{status: "stage: Deploy, phase: Succeeded", want: "ready"},
		{status: "hooks: [{phase: Install, condition: failed}], " + ready, want: "ready"},
		{status: "phase: ScaleUp", want: "Progressing"},
		{status: "phase: Running, rollback: true", want: "ready"},
		{status: "state: RestartRequired", want: "NotReady"},
		{status: "state: NoRestartRequired", want: "exists"},
		{status: "updateState: InProgress, " + ready, want: "Progressing"},
		{status: "backupState: InProgress, " + ready, want: "ready"},
	},
	"conditions": {
		{status: conditions("Ready=False/Creating"), want: "NotReady", says: "Ready is False (Creating)"},
		{status: "phase: Pending, " + conditions("Ready=False"), want: "NotReady"},
		{status: conditions("Ready=False/SecretNotFound/no such secret"), want: "Degraded", says: "(SecretNotFound): no such secret"},
		{status: conditions("Ready=False/Applying/Error: bad checksum"), want: "Degraded"},
		{status: conditions("Ready=False/Applying/no errors so far"), want: "NotReady"},
		{status: conditions("Ready=False", "Reconciling=True"), want: "Progressing"},
		{status: conditions("Ready=perhaps"), want: "NotReady"},
		{status: conditions("Ready=True", "Synced=False/ReconcileError"), want: "Degraded"},
		{status: conditions("Ready=True", "DNSReady=False"), want: "NotReady"},
		{status: conditions("Ready=True", "DNSReady=False/DNSDisabled"), want: "ready"},
		{status: conditions("Ready=True", "DNSReady=Unknown"), want: "ready"},
		{status: conditions("DiskReady=True", "DNSReady=Unknown"), want: "NotReady"},
		{status: conditions("Ready=True", "Active=False/NoTraffic"), want: "ready"},
		{status: conditions("Active=False"), want: "NotReady"},
		{status: conditions("Ready=True", "StorageDegraded=True"), want: "Degraded"},
		{status: conditions("Ready=True", "StorageDegraded=False"), want: "ready"},
		{status: conditions("NotReady=True/Creating"), want: "NotReady"},
		{status: conditions("ErrorPageReady=True"), want: "ready"},
		{status: conditions("Ready=True", "NoErrors=True"), want: "ready"},
		{status: conditions("Ready=True", "NoErrors=False"), want: "Degraded"},
		{status: conditions("Ready=True", "Warning=True/OldField"), want: "ready", says: "OldField"},
		{status: conditions("Available=True", "Progressing=True/Upgrading"), want: "Progressing"},
		{status: conditions("Available=True", "Progressing=True/NewSetAvailable"), want: "ready"},
		{status: conditions("Available=True", "Progressing=False/DeadlineExceeded"), want: "Degraded"},
		{status: conditions("Ready=True", "ScalingUp=True"), want: "Progressing"},
		{status: conditions("Ready=True", "ScalingActive=True", "ScalingLimited=True"), want: "ready"},
		{status: conditions("Failed=True"), want: "OperationFailed"},
		{status: conditions("Succeeded=False/StepFailed"), want: "OperationFailed"},
		{status: conditions("Succeeded=Unknown/Running"), want: "NotReady"},
		{status: conditions("Succeeded=True", "Running=False"), want: "ready"},
		{status: conditions("Complete=True/JobFailed"), want: "Degraded"},
		{status: conditions("Running=True/Running/Running reconciliation"), want: "Progressing"},
		{status: conditions("Running=True/Successful/Awaiting next reconciliation"), want: "ready"},
		{status: conditions("Accepted=False"), want: "Degraded"},
		{status: conditions("Accepted=False/Pending"), want: "NotReady"},
		{status: conditions("Running=True/Running/Running reconciliation", "Successful=False//Last reconciliation succeeded"), want: "Progressing"},
		{status: conditions("Running=False", "Successful=False"), want: "Degraded"},
		{status: conditions("PartiallyReady=True//one failed", "Ready=True"), want: "ready"},
		{status: conditions("Ready=True", "PartiallyReady=True//one failed"), want: "Degraded"},
		{spec: "a: {b: {desiredPhase: Paused}}", status: conditions("ChildPaused=True"), want: "ready"},
		{spec: "a: {b: {desiredPhase: Paused}}", status: conditions("ChildPaused=True/Pausing"), want: "Paused"},
		{spec: "replicas: 1, managementState: Removed", status: "readyReplicas: 0, " + conditions("Removed=True"), want: "ready"},
		{spec: "replicas: 1, managementState: Managed", status: "readyReplicas: 0, " + conditions("Removed=True"), want: "Progressing"},
		{status: conditions("Purple=False"), want: "exists"},
		{status: conditions("Purple=False/PaintFailed"), want: "Degraded"},
		{status: conditions("Purple=Unknown"), want: "Progressing"},
		{status: conditions("Purple=False/WaitingForPaint"), want: "Progressing"},
		{status: conditions("Purple=False/PaintNotFound"), want: "Degraded"},
		{status: conditions("Purple=Failed"), want: "Degraded"},
		{status: conditions("Ready=True", "Purple=Unknown", "Pink=False/PaintNotFound"), want: "ready"},
		{status: conditions("Ready=True/UpdateFailed"), want: "Degraded"},
		{status: conditions("Ready=True/RecoveredFromError"), want: "ready"},
		{status: conditions("Ready=True/NoErrors"), want: "ready"},
		{status: conditions("Ready=True", "DiskPressure=True"), want: "Degraded"},
		{status: conditions("Ready=True", "DiskPressure=False", "FallbackEnabled=True"), want: "ready"},
		{status: conditions("FailedScale=True"), want: "Degraded"},
		{status: conditions("JobFailed=True"), want: "OperationFailed"},
		{status: conditions("Scheduled=True", "Applied=True"), want: "ready"},
		{status: conditions("Scheduled=False"), want: "NotReady"},
		{status: "condition: {type: Ready, status: 'False'}", want: "NotReady"},
		{status: "conditions: {ready: {status: 'False'}}", want: "NotReady"},
	},
	"frameworks": {
		{spec: "forProvider: {}", status: conditions("Synced=True"), want: "Progressing", says: "no Ready condition"},
		{spec: "forProvider: {}", status: conditions("Synced=True", "Ready=True"), want: "ready"},
		{spec: "compositionRef: {name: a}", status: conditions("Synced=True"), want: "Progressing"},
		{spec: "forProvider: {}", status: "phase: Running", want: "ready"},
		{status: conditions("Synced=True"), want: "ready"},
		{status: "ackResourceMetadata: {region: a}", want: "Progressing", says: "ACK.ResourceSynced"},
		{status: "ackResourceMetadata: {region: a}, " + conditions("ACK.ResourceSynced=True"), want: "ready"},
		{status: conditions("ACK.ResourceSynced=Unknown", "ACK.Recoverable=True//try later"), want: "Degraded", says: "later"},
		{status: "ancestors: [" + attached("Accepted=True") + "]", want: "ready", says: "status.ancestors[0]"},
		{status: "ancestors: [" + attached("Accepted=True") + ", " + attached() + "]", want: "Progressing", says: "[1]"},
		{status: "parents: [{name: a}]", want: "exists"},
	},
	onlyBegun: {
		{spec: "targetRefs: [{name: a}]", status: "ancestors: []", want: "Progressing"},
		{status: "observedGeneration: 2", want: "Progressing", says: "is its operator running?"},
		{status: "conditions: [], url: a", want: "Progressing"},
		{status: "phase: '', url: a", want: "Progressing"},
		{status: "lastUpdated: '2030-01-01T11:00:00Z', nodes: 0", want: "Progressing"},
		{status: "replicas: 0, readyReplicas: 0", want: "Progressing"},
		{status: "binding: {name: a}, pools: [{name: a, active: 0}]", want: "Progressing"},
		{status: conditions("Initialized=True"), want: "Progressing"},
		{status: conditions("Finalizer=True"), want: "Progressing"},
		{spec: "replicas: 0", status: "replicas: 0, readyReplicas: 0", want: "ready"},
		{spec: "replicas: 0", status: "replicas: 0", want: "exists"},
		{status: conditions("Accepted=True"), want: "exists"},
		{status: "observedGeneration: 2, url: a", want: "exists"},
		{status: "lastSyncTime: '2030-01-01T11:00:00Z'", want: "exists"},
	},
	"histories": {
		{status: "phase: Succeeded, conditions: [{type: Progressing, reason: RunCompleted}]", want: "ready"},
		{status: "phase: Running, conditions: [{type: Progressing, reason: PodsAvailable}]", want: "Progressing"},
		{status: "conditions: [{phase: Failed}, {phase: Installing}, {phase: Succeeded}]", want: "ready"},
		{status: "conditions: [{type: Succeeded}, {type: Failed, message: no disk}]", want: "OperationFailed", says: "no disk"},
		{status: conditions("ready=True", "error=True", "ready=True"), want: "ready"},
		{status: conditions("error=True", "ready=True", "error=True"), want: "Degraded"},
		{status: "phase: Successful, " + conditions("Running=True", "Running=True", "Progressing=True/Completed"), want: "ready"},
		{status: conditions("Error=True", "Ready=True"), want: "Degraded"},
		{status: conditions("Ready=False", "Ready=True"), want: "ready"},
		{
			status: "conditions: [{type: Failed, lastTransitionTime: '2030-01-01T11:00:00Z'}, {type: Ready, lastTransitionTime: '2030-01-01T10:00:00Z'}]",
			want:   "OperationFailed",
		},
	},
	"generations": {
		{
			status: "observedGeneration: 1, conditions: [{type: Ready, status: 'False', reason: NoSuchKeyError, observedGeneration: 2}]",
			want:   "Degraded", says: "NoSuchKeyError",
		},
		{status: "observedGeneration: 1, " + conditions("Ready=False/NoSuchKeyError"), want: "Progressing"},
		{status: "observedGeneration: 1, conditions: [{type: Ready, status: 'True', observedGeneration: 2}]", want: "Progressing"},
		{status: "observedGeneration: 1, phase: Failed", want: "Progressing"},
		{status: "observedGeneration: 7c9f, phase: Ready", want: "ready"},
		{status: "lastReconciledGeneration: 1, phase: Ready", want: "Progressing"},
		{status: "lastReconciledGeneration: 2, phase: Ready", want: "ready"},
		{status: "phase: Failed, conditions: [{type: Ready, status: 'False', observedGeneration: '1'}]", want: "Progressing"},
		{status: "conditions: [{type: Deployed, status: 'True', observedGeneration: 1}]", want: "Progressing"},
		{
			status: "conditions: [{type: Ready, status: 'True', observedGeneration: 2}, {type: Deployed, status: 'True', observedGeneration: 1}]",
			want:   "ready",
		},
		{
			status: "conditions: [{type: Ready, status: 'True', observedGeneration: 1}, {type: Synced, status: 'False', observedGeneration: 2}]",
			want:   "Degraded",
		},
		{
			status: "conditions: [{type: Ready, status: 'True'}, {type: Synced, status: 'True', observedGeneration: 1}]",
			want:   "Progressing", says: "Synced is from before",
		},
		{status: "conditions: [{type: Ready, status: 'True'}, {type: Synced, status: 'True', observedGeneration: 2}]", want: "ready"},
		{status: "syncedResourceVersion: 1-9f2c, " + ready, want: "Progressing", says: "of generation 1"},
		{status: "syncedResourceVersion: 2-9f2c, " + ready, want: "ready"},
		{spec: "refreshPolicy: CreatedOnce", status: "syncedResourceVersion: 1-9f2c, " + ready, want: "ready"},
		{spec: "refreshInterval: 0s", status: "syncedResourceVersion: 1-9f2c, " + ready, want: "ready"},
		{status: "lastAppliedVersion: 1-2, " + ready, want: "ready"},
		{spec: "suspend: true", status: "observedGeneration: 1, " + ready, want: "Paused", says: "spec.suspend"},
		{spec: "suspend: true", status: "observedGeneration: 2, " + ready, want: "ready", says: "spec.suspend"},
	},
	"counts and versions": {
		{spec: "replicas: 3", status: "replicas: 3, readyReplicas: 3", want: "ready"},
		{spec: "replicas: 3", status: "readyReplicas: 2, " + ready, want: "Progressing", says: "readyReplicas is 2 of 3"},
		{spec: "replicas: 3", status: "readyReplicas: 3, updatedReplicas: 1", want: "Progressing"},
		{spec: "replicas: 3, strategy: {partition: 2}", status: "readyReplicas: 3, updatedReplicas: 1", want: "ready"},
		{spec: "replicas: 3", status: "observedGeneration: 2, replicas: 3", want: "Progressing"},
		{spec: "replicas: 3", status: "observedGeneration: 2, desiredReplicas: 1, readyReplicas: 1", want: "ready"},
		{spec: "replicas: 3", status: "desiredReplicas: 1, readyReplicas: 1", want: "Progressing"},
		{spec: "instances: 2", status: "readyInstances: 1", want: "Progressing"},
		{status: "ready: 1/2", want: "Progressing"},
		{status: "ready: 2/2", want: "ready"},
		{status: "phase: Running, unavailableReplicas: 1", want: "NotReady"},
		{status: "phase: Running, proxy: {size: 2, ready: 1}", want: "Progressing"},
		{status: "phase: Running, currentRevision: a, updateRevision: b", want: "Progressing"},
		{status: "phase: Running, currentRevision: b, updateRevision: b", want: "ready"},
		{spec: "version: '8.2'", status: "phase: Running, version: 8.1.4", want: "Progressing", says: "8.1.4"},
		{spec: "version: '8.1'", status: "phase: Running, version: v8.1.4-1", want: "ready"},
		{spec: "version: '16.4'", status: "version: 0.14.2, " + ready, want: "ready"},
		{spec: "version: '16.4'", status: "version: '13.2', " + ready, want: "Progressing"},
		{status: "pods: 3, readyPods: 3, currentPods: 1", want: "Progressing", says: "currentPods is 1 of 3"},
		{status: "pods: 3, readyPods: 3, currentPods: 3", want: "ready"},
		{spec: "replicas: 3", status: "observedGeneration: 2, conditions: [], replicas: 3, nodeIds: [0, 1, 2]", want: "exists"},
		{spec: "version: latest", status: "phase: Running, version: 8.1.4", want: "ready"},
	},
	"flags, errors and parts": {
		{status: "startTime: '2030-01-01T11:00:00Z', active: 1", want: "Progressing"},
		{status: "startTime: '2030-01-01T11:00:00Z', active: 1, " + ready, want: "ready"},
		{status: "upgradeInProgress: true", want: "Progressing"},
		{status: "findings: [{level: ERROR, message: no such host}]", want: "Degraded", says: "no such host"},
		{status: "findings: [{level: INFO}]", want: "exists"},
		{status: "ready: true", want: "ready"},
		{status: "ready: false, " + ready, want: "NotReady"},
		{status: "state: Completed, passed: false", want: "Degraded"},
		{status: "phase: Running, errorMessage: no licence", want: "Degraded", says: "no licence"},
		{status: "phase: Running, errors: [{message: no licence}]", want: "Degraded", says: "no licence"},
		{status: "phase: Running, error: '', errors: [], errorCount: 4", want: "ready"},
		{status: "phase: Running, lastError: no licence", want: "ready"},
		{status: "phase: Pending, lastError: no licence", want: "Degraded"},
		{status: "state: 2, reason: no such route", want: "NotReady"},
		{status: "shards: [{name: a, phase: Failed}], " + ready, want: "Degraded", says: "status.shards[0].phase"},
		{status: "runs: [{phase: Failed, finishedAt: '2030-01-01T11:00:00Z'}], " + ready, want: "ready"},
		{status: "history: [{phase: Failed}], " + ready, want: "ready"},
		{status: "parents: [{" + conditions("Accepted=False/NoListener") + "}]", want: "Degraded", says: "NoListener"},
		{status: "shards: [{name: a, phase: Ready}]", want: "exists"},
	},
}

func TestJudge(t *testing.T) {
	for name, rows := range tables {
		t.Run(name, func(t *testing.T) {
			for _, r := range rows {
				v := judge(widget(t, r.spec, r.status))
				said := v.Text() + "\n" + strings.Join(v.Warnings, "\n")
				if word(v) != r.want || !strings.Contains(said, r.says) {
					t.Errorf("spec {%s}, status {%s}:\ngot %s: %s\nwant %s, saying %q", r.spec, r.status, word(v), said, r.want, r.says)
				}
				if v.State == verdict.Failed {
					t.Errorf("status {%s} fails without a grace", r.status)
				}
				if v.Hints.Starting != (r.want == "Progressing" || r.want == "NotReady") {
					t.Errorf("status {%s} is %s, and Starting is %t", r.status, r.want, v.Hints.Starting)
				}
			}
		})
	}
}

func TestTheKindTellsATaskFromAService(t *testing.T) {
	for _, r := range []struct{ kind, spec, status, want string }{
		{"Backup", "", "", "Progressing"},
		{"Backup", "", "state: Accepted", "Progressing"},
		{"Backup", "", "state: running", "Progressing"},
		{"Backup", "", "state: ready", "ready"},
		{"Backup", "", "size: 3, completedAt: '2030-01-01T11:00:00Z'", "exists"},
		{"Backup", "", conditions("Running=True/Successful/Awaiting next reconciliation"), "ready"},
		{"BackupSession", "", "phase: Running", "Progressing"},
		{"BackupLocation", "", "phase: Running", "ready"},
		{"ScheduledBackup", "", "", "exists"},
		{"ScheduledBackup", "", "phase: Running", "ready"},
		{"TrainingJob", "", conditions("Created=True", "Running=True"), "Progressing"},
		{"TrainingJob", "", conditions("Created=True", "Running=True", "Succeeded=True"), "ready"},
		{"Job", "", "state: {phase: Running}", "Progressing"},
		{"Job", "", "jobStatus: RUNNING, clusterStatus: {state: ready}", "Progressing"},
		{"Job", "state: running", "jobStatus: {state: RUNNING}", "ready"},
		{"JobSet", "", "jobs: [{name: w, active: 0, ready: 1}]", "Progressing"},
		{"JobSet", "", conditions("Completed=True"), "ready"},
		{"Task", "", "", "exists"},
		{"Task", "", "phase: Running", "Progressing"},
	} {
		o := widget(t, r.spec, r.status)
		o.SetKind(r.kind)
		if v := judge(o); word(v) != r.want {
			t.Errorf("%s {%s}: got %s (%s), want %s", r.kind, r.status, word(v), v.Text(), r.want)
		}
	}
}

func TestAFirstSpecHasNoOlderVersion(t *testing.T) {
	o := widget(t, "version: '3.7'", "version: 2.1.0, "+ready)
	o.SetGeneration(1)
	if v := judge(o); word(v) != "ready" {
		t.Error(v.Text())
	}
}

func TestAnErrorSinceTheChangeIsNamed(t *testing.T) {
	const refused = "observedGeneration: 1, conditions: [{type: ReconcileSuccess, status: 'False', reason: TLSError}]"
	for reportedAfter, want := range map[time.Duration]string{time.Second: "Degraded", -time.Second: "Progressing"} {
		o := widget(t, "", refused)
		o.SetManagedFields([]metav1.ManagedFieldsEntry{
			{Time: &metav1.Time{Time: now}}, {Time: &metav1.Time{Time: now.Add(reportedAfter)}, Subresource: "status"},
		})
		if v := judge(o); word(v) != want {
			t.Errorf("a status from %s after the spec: got %s, want %s", reportedAfter, v.Text(), want)
		}
	}
}

func TestBasis(t *testing.T) {
	got := strings.Join(judge(widget(t, "", "phase: Pending, lastError: no disk, "+ready)).Clues.Basis, "; ")
	const want = "for: Ready is True; weakly against: status.lastError is no disk; against: status.phase is Pending"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestStatusThatIsOneWord(t *testing.T) {
	for status, want := range map[string]string{"Running": "ready", "Creating": "Progressing", "Failed": "OperationFailed"} {
		o := widget(t, "", "")
		o.Object["status"] = status
		got := word(judge(o))
		if got != want {
			t.Errorf("%s: got %s, want %s", status, got, want)
		}
	}
}
