package main

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/tests/cluster"
	"settled.k8s/tests/kit"
)

// roll creates a Deployment with its ReplicaSet and a pod that is not ready.
func (b bench) roll(s kit.Stage, name string) error {
	return b.addChildren(s, must(s.Deploy(b.ctx, name)))
}

func (b bench) addChildren(s kit.Stage, d *appsv1.Deployment) error {
	child := func(owner metav1.Object, resource object.Resource) metav1.ObjectMeta {
		return metav1.ObjectMeta{
			Name: d.Name, Labels: d.Spec.Template.Labels,
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(owner, resource.GroupVersionKind())},
		}
	}
	set := &appsv1.ReplicaSet{
		ObjectMeta: child(d, object.Deployments),
		Spec:       appsv1.ReplicaSetSpec{Selector: d.Spec.Selector, Template: d.Spec.Template},
	}
	set = must(b.Client.AppsV1().ReplicaSets(s.Namespace).Create(b.ctx, set, metav1.CreateOptions{}))
	pod := &corev1.Pod{ObjectMeta: child(set, object.ReplicaSets), Spec: d.Spec.Template.Spec}
	_, err := b.Client.CoreV1().Pods(s.Namespace).Create(b.ctx, pod, metav1.CreateOptions{})
	return err
}

func (b bench) finish(s kit.Stage, name string) error {
	const ready = `{"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}], "containerStatuses": [{"name": "app", "ready": true, "state": {"running": {}}}]}}`
	pods := b.Client.CoreV1().Pods(s.Namespace)
	must(pods.Patch(b.ctx, name, types.MergePatchType, []byte(ready), metav1.PatchOptions{}, "status"))
	return s.Finish(b.ctx, name)
}

// watched starts a wait through a proxy that counts, and returns once it is under way.
func (b bench) watched(s kit.Stage, wrapper []string, which args) (*kit.Run, *kit.Proxy) {
	proxy := must(kit.NewProxy(b.Config, nil))
	which["kind"], which["namespace"], which["timeout"] = cmp.Or(which["kind"], "Deployment"), s.Namespace, "1h"
	maps.Copy(which, proxy.Args())
	run := kit.StartUnder(wrapper, "rollout_status", which)
	<-run.Waiting
	return run, proxy
}

func (b bench) scale() {
	table("Work", "Watches", "Received", "CPU", "Peak memory", "From the last write to the exit")
	measure := func(work string, s kit.Stage, count int, which args) {
		check(kit.Each(count, func(name string) error { return b.roll(s, name) }))
		wrapper, megabytes := b.peak()
		run, proxy := b.watched(s, wrapper, which)
		defer proxy.Stop()
		check(kit.Each(count, func(name string) error { return b.finish(s, name) }))
		finished := time.Now()
		result := must(run.Wait("ready"))
		row(
			work, strconv.Itoa(proxy.Traffic().Watches),
			fmt.Sprintf("%.2f MB", float64(proxy.Bytes.Load())/1e6),
			cpuOf(result), megabytes(), short(max(0, result.Ended.Sub(finished))),
		)
	}
	for _, count := range []int{500, 5000} {
		measure(fmt.Sprintf("%d rolling Deployments, by selector", count), b.stage(), count, args{"label_selectors": "app"})
	}
	measure("500 rolling Deployments, by `kind: all`", b.stage(), 500, args{"kind": "all"})
	crowded := b.stage()
	check(kit.Each(10_000, func(name string) error {
		pod := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: "other-" + name},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "other"}}},
		}
		_, err := b.Client.CoreV1().Pods(crowded.Namespace).Create(b.ctx, pod, metav1.CreateOptions{})
		return err
	}))
	measure("1 rolling Deployment beside 10,000 other pods", crowded, 1, args{"name": "app-0000"})
}

var residentSet = regexp.MustCompile(`VmRSS:\s*(\d+)`)

func residentBytes(process *os.Process) int {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid)))
	return 1024 * must(strconv.Atoi(string(residentSet.FindSubmatch(status)[1])))
}

// peakMeter returns a wrapper for a program, and then the most memory that it has had.
func peakMeter() (wrapper []string, bytes func() int) {
	file := filepath.Join(os.TempDir(), "settled-peak-"+rand.Text())
	return []string{cluster.Tool("debian", "usr", "bin", "time"), "--quiet", "-f", "%M", "-o", file}, func() int {
		defer func() { check(os.Remove(file)) }()
		return 1024 * must(strconv.Atoi(strings.TrimSpace(string(must(os.ReadFile(file))))))
	}
}

// idle starts a wait on which nothing happens. The function that it returns reports on its first ten minutes.
func (b bench) idle() func() {
	s := b.stage()
	check(b.roll(s, "web"))
	run, proxy := b.watched(s, nil, args{"name": "web"})
	var rows [][]string
	done := make(chan struct{})
	go func() {
		defer close(done)
		began := time.Now()
		for _, minute := range []time.Duration{1, 5, 10} {
			time.Sleep(time.Until(began.Add(minute * time.Minute)))
			memory := volume(residentBytes(run.Cmd.Process))
			rows = append(rows, []string{fmt.Sprintf("%d min", minute), strconv.Itoa(len(proxy.Requests())), memory})
		}
	}()
	return func() {
		<-done
		check(b.finish(s, "web"))
		must(run.Wait("ready"))
		proxy.Stop()
		table("An idle wait after", "Requests so far", "Memory")
		for _, cells := range rows {
			row(cells...)
		}
	}
}
