package command

import (
	"strings"
	"testing"
	"time"
)

// Each STAMP is the time at which the file was saved.
const (
	evicted = `
{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: web, uid: r, generation: 1, creationTimestamp: STAMP},
 spec: {replicas: 1, selector: {matchLabels: {app: web}}}, status: {observedGeneration: 1, replicas: 0}}
---
{apiVersion: v1, kind: Pod, spec: {containers: [{name: app, image: app}]},
 metadata: {name: web-a, uid: p, labels: {app: web}, creationTimestamp: STAMP,
   ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: r, controller: true}]},
 status: {phase: Failed, reason: Evicted, message: the node was low on memory}}
`
	newborn = `
{apiVersion: example.test/v1, kind: Widget, metadata: {name: w, creationTimestamp: STAMP, managedFields: [{time: STAMP}]},
 status: {}}
`
	restarted = `
{apiVersion: example.test/v1, kind: Widget, metadata: {name: w, creationTimestamp: '2001-01-01T00:00:00Z'},
 spec: {restartAt: STAMP}, status: {phase: Ready, restartedAt: '2001-01-01T00:00:00Z'}}
`
)

func TestAFileIsJudgedAsOfItsOwnTime(t *testing.T) {
	var cases []fileCase
	for _, age := range []time.Duration{time.Second, 30 * time.Minute, 30 * 24 * time.Hour} {
		stamped := strings.NewReplacer("STAMP", time.Now().Add(-age).UTC().Format("'"+time.RFC3339+"'")).Replace
		planned := strings.Replace(restarted, "STAMP", "'2999-01-01T00:00:00Z'", 1)
		expiring := strings.Replace(evicted, "replicas: 0", "replicas: 0, notAfter: '2999-01-01T00:00:00Z'", 1)
		cases = append(cases, []fileCase{
			{"an event", sample(t, "ev30.json", age), nil, exitNotYet, "quota of addresses", ""},
			{"an eviction", stamped(evicted), nil, exitNotYet, "low on memory", ""},
			{"beside a time to come", stamped(expiring), nil, exitNotYet, "low on memory", ""},
			{"an object that its operator has yet to see", stamped(newborn), nil, exitNotYet, "no status yet", ""},
			{"a restart that was asked for", stamped(restarted), nil, exitNotYet, "spec.restartAt", ""},
			{"a restart that is only planned", planned, nil, exitReady, "", ""},
		}...)
	}
	runFiles(t, "explain", cases)
}
