package kit

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/yaml"

	"settled.k8s/module_utils/judge/release"
)

// Stage is a namespace. Its methods write what controllers and Helm would, for a cluster that has none.
type Stage struct {
	Client    kubernetes.Interface
	Namespace string
}

// NewStage creates a namespace.
func NewStage(ctx context.Context, client kubernetes.Interface) (Stage, error) {
	s := Stage{client, "settled-" + strings.ToLower(rand.Text()[:8])}
	_, err := client.CoreV1().Namespaces().
		Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}}, metav1.CreateOptions{})
	return s, err
}

// Deploy creates a Deployment of one replica, with the label app=NAME, that is rolling out.
func (s Stage) Deploy(ctx context.Context, name string) (*appsv1.Deployment, error) {
	return s.deploy(ctx, name, metav1.ObjectMeta{})
}

// DeployAsHelm is Deploy with the marks that Helm puts on the objects of the release of that name.
func (s Stage) DeployAsHelm(ctx context.Context, name string) (*appsv1.Deployment, error) {
	return s.deploy(ctx, name, metav1.ObjectMeta{
		Labels:      map[string]string{"app.kubernetes.io/managed-by": "Helm"},
		Annotations: map[string]string{"meta.helm.sh/release-name": name, "meta.helm.sh/release-namespace": s.Namespace},
	})
}

func (s Stage) deploy(ctx context.Context, name string, marks metav1.ObjectMeta) (*appsv1.Deployment, error) {
	d := &appsv1.Deployment{ObjectMeta: marks}
	if err := yaml.Unmarshal([]byte(Workload("Deployment", name, PodSpec(1, Serve), "")), d); err != nil {
		return nil, err
	}
	return s.Client.AppsV1().Deployments(s.Namespace).Create(ctx, d, metav1.CreateOptions{})
}

// Finish writes the status of a finished rollout.
func (s Stage) Finish(ctx context.Context, name string) error {
	const status = `{"status": {"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, "readyReplicas": 1, "availableReplicas": 1,
		"conditions": [{"type": "Available", "status": "True"}, {"type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable"}]}}`
	_, err := s.Client.AppsV1().Deployments(s.Namespace).
		Patch(ctx, name, types.MergePatchType, []byte(status), metav1.PatchOptions{}, "status")
	return err
}

// Record stores a revision of a release whose manifest has the Deployment of its name. ballast goes into its chart.
func (s Stage) Record(ctx context.Context, name string, revision int, status string, ballast []byte) error {
	data, err := json.Marshal(Args{
		"name":      name,
		"namespace": s.Namespace,
		"version":   revision,
		"manifest":  Workload("Deployment", name, PodSpec(1, Serve), ""),
		"info":      Args{"status": status, "description": "Upgrade complete"},
		"chart": Args{
			"metadata": Args{"name": name, "version": "1.0.0"}, "files": []Args{{"name": "ballast", "data": ballast}},
		},
	})
	if err != nil {
		return err
	}
	// Helm creates a record as pending, and replaces its labels with each update.
	stamp := "modifiedAt"
	if strings.HasPrefix(status, "pending") {
		stamp = "createdAt"
	}
	_, err = s.Client.CoreV1().Secrets(s.Namespace).Create(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Name: release.Storage{Name: name}.RecordName(revision),
			Labels: map[string]string{
				"owner": "helm", "name": name, "status": status, "version": strconv.Itoa(revision),
				stamp: strconv.FormatInt(time.Now().Unix(), 10),
			},
		},
		Type: "helm.sh/release.v1", Data: map[string][]byte{"release": release.Pack(data)},
	}, metav1.CreateOptions{})
	return err
}

// Names returns app-0000 and on.
func Names(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("app-%04d", i)
	}
	return names
}

// Each calls do, several at a time, with that many Names.
func Each(count int, do func(name string) error) error { return EachOf(Names(count), do) }

// EachOf calls do with each item, several at a time.
func EachOf[T any](items []T, do func(T) error) error {
	var group errgroup.Group
	group.SetLimit(8)
	for _, item := range items {
		group.Go(func() error { return do(item) })
	}
	return group.Wait()
}

// DeployFinished creates that many ready Deployments.
func (s Stage) DeployFinished(ctx context.Context, count int) error {
	return Each(count, func(name string) error {
		if _, err := s.Deploy(ctx, name); err != nil {
			return err
		}
		return s.Finish(ctx, name)
	})
}
