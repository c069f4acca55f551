package live_test

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"settled.k8s/tests/kit"
)

// site is a namespace in which Helm and the repair work on manifests that a test has made up, and can be killed.
type site struct {
	shop
	// kinds are those that a snapshot lists.
	kinds []string
}

func newSite(t *testing.T, kinds ...string) site {
	t.Helper()
	return site{shop{space: newSpace(t)}, kinds}
}

// chartOf writes a chart that renders these objects.
func (s site) chartOf(objects []args) string {
	dir, manifest := s.t.TempDir(), ""
	for _, object := range objects {
		text, err := yaml.Marshal(object)
		check(s.t, err)
		manifest += "---\n" + string(text)
	}
	write(s.t, filepath.Join(dir, "Chart.yaml"), "{apiVersion: v2, name: shop, version: 1.0.0}")
	write(s.t, filepath.Join(dir, "templates", "all.yaml"), manifest)
	return dir
}

// deploying returns the words that install or upgrade a release.
func (s site) deploying(name string, objects []args, more ...string) []string {
	return append([]string{"upgrade", "--install", name, s.chartOf(objects), "--disable-openapi-validation"}, more...)
}

func (s site) run(program string, words ...string) error {
	_, err := shop{s.space, program}.helm(words...)
	return err
}

// tripwire is a proxy that notes a process's writes, and can kill it in place of passing one on.
type tripwire struct {
	*kit.Proxy
	mu      sync.Mutex
	process *os.Process
	writes  []string
	tripped bool
}

// newTripwire gives fatal the writes so far, such as "PUT /api/v1/...". The last of them has yet to reach the server.
func newTripwire(t *testing.T, fatal func(writes []string) bool) *tripwire {
	t.Helper()
	w := &tripwire{}
	var err error
	w.Proxy, err = kit.NewProxy(config, func(answer http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodGet || strings.Contains(r.URL.Path, "/selfsubject") || r.URL.Query().Has("dryRun") {
			return false
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		if !w.tripped {
			w.writes = append(w.writes, r.Method+" "+r.URL.Path)
			w.tripped = fatal != nil && fatal(w.writes)
			if !w.tripped {
				return false
			}
			_ = w.process.Kill() // it may have ended
		}
		answer.WriteHeader(http.StatusServiceUnavailable)
		return true
	})
	check(t, err)
	return w
}

// watch holds writes back until start has said which process makes them.
func (w *tripwire) watch(start func() *os.Process) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.process = start()
}

func (w *tripwire) seen() (writes []string, tripped bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.writes), w.tripped
}

// atWrite is fatal at the nth write, from 1.
func atWrite(n int) func([]string) bool {
	return func(writes []string) bool { return len(writes) == n }
}

// atRecordUpdate is fatal when Helm rewrites a record for the nth time. Without hooks, it has applied all by then.
func atRecordUpdate(n int) func([]string) bool {
	return func(writes []string) bool {
		others := func(w string) bool { return !strings.HasPrefix(w, "PUT ") || !strings.Contains(w, recordPrefix) }
		return len(slices.DeleteFunc(slices.Clone(writes), others)) == n
	}
}

// killHelm runs Helm, which must come to the fatal write.
func (s site) killHelm(program string, fatal func([]string) bool, words ...string) {
	s.t.Helper()
	w := newTripwire(s.t, fatal)
	defer w.Stop()
	kubeconfig := write(s.t, filepath.Join(s.t.TempDir(), "kubeconfig"), fmt.Sprintf(`{current-context: proxy,
  contexts: [{name: proxy, context: {cluster: proxy, user: proxy}}], users: [{name: proxy, user: {token: any}}],
  clusters: [{name: proxy, cluster: {server: %q, insecure-skip-tls-verify: true}}]}`, w.URL))
	cmd := exec.CommandContext(s.t.Context(), program, append(words, "-n", s.Namespace, "--kubeconfig", kubeconfig)...)
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	w.watch(func() *os.Process {
		check(s.t, cmd.Start())
		return cmd.Process
	})
	err := cmd.Wait()
	if writes, tripped := w.seen(); !tripped {
		s.t.Fatalf("Helm ended by itself (%v) after %q: %s", err, writes, &output)
	}
}

// attempt is a run of helm_release_state.
type attempt struct {
	kit.Result
	writes []string
	killed bool
	// named is repair.objects.
	named []namedObject
}

type namedObject struct {
	Action, Kind, Namespace, Name, Why string
	Fields                             []string
}

// attempt runs helm_release_state on the release shop. fatal may be nil.
func (s site) attempt(fatal func([]string) bool, options ...args) attempt {
	s.t.Helper()
	w := newTripwire(s.t, fatal)
	defer w.Stop()
	given := merged(append(options, w.Args(), args{"name": "shop"})...)
	var run *kit.Run
	w.watch(func() *os.Process {
		run = s.start("helm_release_state", given)
		return run.Cmd.Process
	})
	result, err := run.Wait("")
	a := attempt{Result: result}
	a.writes, a.killed = w.seen()
	if a.killed {
		return a
	}
	check(s.t, err)
	var decoded struct {
		Repair struct{ Objects []namedObject }
	}
	// Lines of progress come before the result.
	_, text, _ := strings.Cut("\n"+result.Raw, "\n{")
	check(s.t, json.Unmarshal([]byte("{"+text), &decoded))
	a.named = decoded.Repair.Objects
	return a
}

// merged applies JSON merge patches, in turn, to nothing.
func merged(patches ...args) args {
	all := args{}
	for _, patch := range patches {
		for key, value := range patch {
			switch value := value.(type) {
			case nil:
				delete(all, key)
			case args:
				earlier, _ := all[key].(args)
				all[key] = merged(earlier, value)
			default:
				all[key] = value
			}
		}
	}
	return all
}

// ending is what the release's records come to, however many tries that took. It is zero if there are none.
type ending struct {
	// status and manifest are those of the latest record.
	status, manifest string
	// unsettled lists the older records that are neither failed nor superseded.
	unsettled []string
}

func (e ending) String() string {
	sum := crc32.ChecksumIEEE([]byte(e.manifest))
	return fmt.Sprintf("%q with the manifest %08x, over %q", e.status, sum, e.unsettled)
}

func (s site) ending() (end ending) {
	s.t.Helper()
	list, err := s.resource("Secret").List(s.t.Context(), metav1.ListOptions{LabelSelector: "owner=helm,name=shop"})
	check(s.t, err)
	var revisions []int
	for _, record := range list.Items {
		revision, err := strconv.Atoi(record.GetLabels()["version"])
		check(s.t, err)
		revisions = append(revisions, revision)
	}
	for _, revision := range revisions {
		record, body := s.record(revision)
		status := record.Labels["status"]
		if inBody := body["info"].(args)["status"]; inBody != status {
			s.t.Errorf("revision %d is %s by its label, and %s by its body", revision, status, inBody)
		}
		if revision == slices.Max(revisions) {
			end.status, end.manifest = status, body["manifest"].(string)
		} else if status != "failed" && status != "superseded" {
			end.unsettled = append(end.unsettled, fmt.Sprint(revision, " is ", status))
		}
	}
	return end
}
