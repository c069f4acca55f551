package rules_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/wait"
	"settled.k8s/tests/replay"
)

var update = flag.Bool("update", false, "rewrite the golden files, as make golden does")

// A golden file belongs to one test function. It has a section for each subtest, under this mark and the subtest's name.
const sectionMark = "\n=== "

// tieBreaker is a seeded latency. Without one, answers would arrive in one instant, and in the scheduler's order.
const tieBreaker = 200 * time.Microsecond

var golden = struct {
	sync.Mutex
	// files maps a test function to the sections of its file, and plays a test to what it has played so far.
	files map[string]map[string]string
	plays map[*testing.T][]string
}{files: map[string]map[string]string{}, plays: map[*testing.T][]string{}}

func goldenPath(function string) string {
	return filepath.Join("testdata", "golden", strings.TrimPrefix(function, "Test")+".txt")
}

// pin compares the console and the result of a wait with those in the test's golden file, once the test has ended.
func pin(t *testing.T, a answer) {
	t.Helper()
	golden.Lock()
	defer golden.Unlock()
	if golden.plays[t] == nil {
		t.Cleanup(func() { compareWithGolden(t) })
	}
	// A line that falls due together with the answer may or may not be shown.
	progress := slices.DeleteFunc(slices.Clone(a.progress), func(line string) bool {
		return strings.HasPrefix(line, fmt.Sprint(int(a.Elapsed), " "))
	})
	// A fleet's targets are much alike, and the tie-breaker's milliseconds would only clutter a diff.
	a.Targets, a.Elapsed = slices.Clone(a.Targets[:min(len(a.Targets), 12)]), math.Round(a.Elapsed*10)/10
	for i, each := range a.Targets {
		a.Targets[i].Elapsed = math.Round(each.Elapsed*10) / 10
	}
	// The console has the report and its commands, and only that of a failure.
	console := progress
	if a.Failed && a.Layout.Title != "" {
		console = append(console, a.Report...)
	}
	a.Report, a.Commands = nil, ansible.Commands{}
	lines := slices.Concat(console, []string{"---", compact(t, a.Result)})
	golden.plays[t] = append(golden.plays[t], strings.Join(lines, "\n"))
}

func compareWithGolden(t *testing.T) {
	golden.Lock()
	defer golden.Unlock()
	function, _, _ := strings.Cut(t.Name(), "/")
	if golden.files[function] == nil {
		golden.files[function] = readSections(goldenPath(function))
	}
	got := strings.Join(slices.Sorted(slices.Values(golden.plays[t])), "\n") // a test may range over a map
	delete(golden.plays, t)
	if *update {
		golden.files[function][t.Name()] = got
	} else if diff := cmp.Diff(strings.Split(golden.files[function][t.Name()], "\n"), strings.Split(got, "\n")); diff != "" {
		t.Errorf("differs from %s; if that is meant, run make golden:\n%s", goldenPath(function), diff)
	}
}

func readSections(path string) map[string]string {
	data, _ := os.ReadFile(path) // a missing file has no sections
	sections := map[string]string{}
	for _, section := range strings.Split(string(data), sectionMark)[1:] {
		name, text, _ := strings.Cut(section, "\n")
		sections[name] = text
	}
	return sections
}

func writeGoldenFiles() error {
	for function, sections := range golden.files {
		var text strings.Builder
		for _, name := range slices.Sorted(maps.Keys(sections)) {
			text.WriteString(sectionMark + name + "\n" + sections[name])
		}
		if err := os.WriteFile(goldenPath(function), []byte(text.String()), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// compact writes a result as YAML, without its empty fields, and with each target on one line.
func compact(t *testing.T, result any) string {
	data, err := json.Marshal(result)
	var document yaml.Node
	if err == nil {
		err = yaml.Unmarshal(data, &document)
	}
	if err == nil {
		prune(document.Content[0], 0)
		data, err = yaml.Marshal(&document)
	}
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func prune(node *yaml.Node, depth int) (empty bool) {
	if depth < 2 || node.Kind == yaml.ScalarNode {
		node.Style = 0
	}
	var kept []*yaml.Node
	for i, child := range node.Content {
		isValue := node.Kind == yaml.MappingNode && i%2 == 1
		if kept = append(kept, child); prune(child, depth+1) && isValue {
			kept = kept[:len(kept)-2]
		}
	}
	node.Content = kept
	return len(kept) == 0 && slices.Contains([]string{"", "null", "false", "0"}, node.Value)
}

// TestRecordings pins every trace as it was recorded. Other tests check that its answer is right.
func TestRecordings(t *testing.T) {
	files, _ := filepath.Glob("testdata/*/*.jsonl.gz")
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".jsonl.gz"), func(t *testing.T) {
			trace, err := replay.Load(file)
			if err != nil {
				t.Fatal(err)
			}
			if filepath.Base(filepath.Dir(file)) != "traces" {
				trace.RestoreWrites()
			}
			logs := map[string]string{"app": "starting\nFATAL: DB_URL is not set\n", "helm": "Error: UPGRADE FAILED\n"}
			cluster := &replay.Cluster{History: trace.History, Kinds: trace.CustomKinds(), Logs: logs, Forbidden: []string{"Node"}}
			options := wait.Options{Timeout: trace.Ends.Sub(trace.Start), LogLines: 20}
			playPinned(t, cluster, options, goalOf(trace, nil))
		})
	}
}
