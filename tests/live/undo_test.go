package live_test

import (
	"strings"
	"testing"

	"settled.k8s/tests/kit"
)

// runUndo runs the commands as a person would, in a shell.
func runUndo(t *testing.T, failure kit.Result, want string) {
	t.Helper()
	contains(t, strings.Join(failure.Commands.Undo, "\n"), want)
	contains(t, strings.Join(failure.Report, "\n"), "Undo:    "+strings.Join(failure.Commands.Undo, " && "))
	for _, line := range failure.Commands.Undo {
		command(t, nil, "sh", "-c", line)
	}
}

func TestAnUndoWorksWhenNothingServes(t *testing.T) {
	t.Parallel()
	needContainers(t)
	needKind(t, "DeploymentConfig")
	for kind, more := range map[string]string{
		"Deployment": "strategy: {type: Recreate}", "StatefulSet": "replicas: 1", "DaemonSet": "",
		"DeploymentConfig": "",
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			if kind == "DaemonSet" {
				needHealthyNodes(t)
			}
			s, web := newSpace(t), args{"name": kind + "/web"}
			s.apply(kit.Workload(kind, "web", good, more))
			s.rollout(web, "ready")
			s.apply(kit.Workload(kind, "web", badImage, more))
			failure := s.rollout(web, "ImagePullFailed")
			if kind == "Deployment" || kind == "DaemonSet" {
				s.apply(kit.Workload(kind, "web", strings.Replace(badImage, "no-such-tag", "nor-this", 1), more))
				failure = s.rollout(web, "ImagePullFailed", "nor-this")
			}
			if kind == "DeploymentConfig" { // the stand-in for its API lacks the rollback that oc asks for
				contains(t, strings.Join(failure.Commands.Undo, ""), "rollout undo deploymentconfig/web --to-revision=1")
				return
			}
			runUndo(t, failure, "--to-revision=1")
			s.rollout(merged(web, args{"images": args{"app": kit.Image(1)}, "grace": 30}), "ready")
		})
	}
}

func TestTheUndoOfAReleaseWorks(t *testing.T) {
	withEachHelm(t, func(t *testing.T, s shop) {
		needContainers(t)
		s.upgrade("1.0.0", 1)
		s.state(args{}, "ready")
		s.upgrade("2.0.0", 0)
		s.upgrade("2.4.1", 0)
		contains(t, strings.Join(s.rollout(args{"name": "deploy/shop"}, "ImagePullFailed").Commands.Undo, ""), "rollback shop 1")
		runUndo(t, s.state(args{}, "ImagePullFailed"), "rollback shop 1")
		s.state(args{}, "ready")

		// Helm has no part in this one.
		s.kubectl("set", "image", "deploy/shop", "*="+kit.Image(0))
		runUndo(t, s.state(args{}, "ImagePullFailed"), "rollout undo deployment/shop")
		s.state(args{}, "ready")
	})
}

func TestAMistypedNamespaceIsNamed(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	typo := args{"namespace": s.Namespace + "x", "timeout": 1}
	says := "there is no namespace " + s.Namespace + "x"
	s.rollout(merged(typo, args{"name": "deploy/web"}), "NotFound", says)
	s.answer(s.start("helm_release_state", merged(typo, args{"name": "web"})), "NotFound", says)
	lacks(t, s.rollout(args{"name": "deploy/web", "timeout": 1}, "NotFound").Msg, "namespace")
}
