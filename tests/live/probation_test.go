package live_test

import (
	"fmt"
	"strings"
	"testing"

	"settled.k8s/tests/kit"
)

// The container ignores SIGTERM, so it stays ready for a minute after its liveness probe has failed.
func TestALivenessProbeGetsItsChance(t *testing.T) {
	t.Parallel()
	needContainers(t)
	s := newSpace(t)
	s.apply(kit.Workload("Deployment", "web", fmt.Sprintf(
		"terminationGracePeriodSeconds: 60, containers: [{name: app, image: %q, command: [sh, -c, %q], livenessProbe: %s}]",
		kit.Image(1), kit.Hang, "{tcpSocket: {port: 8080}, initialDelaySeconds: 6, periodSeconds: 1, failureThreshold: 1}",
	), ""))
	s.looksLike(args{"name": "deploy/web"}, "CrashLoop", "its liveness probe failed")
	s.rollout(args{"name": "deploy/web", "timeout": 2}, "CrashLoop", "its liveness probe failed")
}

func TestAVolumesConfigMapIsMissing(t *testing.T) {
	t.Parallel()
	needContainers(t)
	s := newSpace(t)
	spec := strings.Replace(kit.PodSpec(1, kit.Serve), "name: app,", "name: app, volumeMounts: [{name: v, mountPath: /v}],", 1)
	s.apply(kit.Workload("Deployment", "web", spec+", volumes: [{name: v, configMap: {name: tariffs}}]", ""))
	if result := s.rollout(args{"name": "deploy/web"}, "ContainerConfig", `configmap "tariffs" not found`); result.TimedOut {
		t.Errorf("only at the timeout: %s", result.Raw)
	}
	s.kubectl("create", "configmap", "tariffs")
	s.rollout(args{"name": "deploy/web", "grace": 0}, "ready")
}
