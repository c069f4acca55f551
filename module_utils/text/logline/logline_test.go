package logline

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

type sample struct {
	name, log string
	want      []string
}

// samples reads the files of testdata: a log, a separator, and the wanted lines, which are all model-labelled.
// The logs in real are the output of small failing programs. Those in written are a model's imitations.
func samples(t testing.TB) (all []sample) {
	paths, err := filepath.Glob("testdata/*/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		log, want, _ := strings.Cut(string(data), "-- want --\n")
		all = append(all, sample{path, log, strings.Split(strings.TrimSpace(want), "\n")})
	}
	return all
}

func check(t *testing.T, name, log string, want ...string) {
	t.Helper()
	if got := Telling(log); !slices.Equal(got, want) {
		t.Errorf("%s:\n got %q\nwant %q", name, got, want)
	}
}

const (
	handled   = "ERROR cache is down\njava.io.IOException: reset\n\tat a.B.c(B.java:1)\n"
	traceback = "Traceback (most recent call last):\n  File \"a.py\", line 1, in "
	healthy   = "2026-01-02 03:04:05 INFO GET /items 200\n"
)

func TestSamples(t *testing.T) {
	for _, s := range samples(t) {
		check(t, s.name, s.log, s.want...)
		check(t, s.name+" with CRLF", strings.ReplaceAll(s.log, "\n", "\r\n"), s.want...)
		check(t, s.name+" in colour", "\x1b[31m"+strings.ReplaceAll(s.log, "\n", "\x1b[0m\n\x1b[1;31m"), s.want...)
		check(t, s.name+" after a handled error", handled+strings.Repeat(healthy, 30)+s.log, s.want...)
		check(t, s.name+" survived", s.log+strings.Repeat(healthy, 30), strings.TrimSpace(healthy))
	}
}

func TestPrefixedTraces(t *testing.T) {
	for _, s := range samples(t) {
		if !slices.Contains([]string{"java-causes", "python-chain", "python-group", "node-cause", "go-repanic"}, strings.TrimSuffix(filepath.Base(s.name), ".txt")) {
			continue
		}
		for _, prefix := range []string{"2026-01-02T03:04:05.678Z ", "web.1 | ", "03:04:05,678 ERROR [stderr] (main) "} {
			log := prefix + strings.ReplaceAll(strings.TrimSuffix(s.log, "\n"), "\n", "\n"+prefix)
			check(t, s.name+" after "+prefix, log, s.want...)
		}
	}
}

func TestShutdown(t *testing.T) {
	const closed = "INFO connection closed\n"
	check(t, "a shutdown", "ERROR no disk\n"+strings.Repeat(closed, 20), "ERROR no disk")
	check(t, "daily work", "ERROR no disk\n"+strings.Repeat(closed, 100), "INFO connection closed")
}

func TestACommandsLastWordsKeepItsComplaint(t *testing.T) {
	for _, lines := range [][]string{
		{"tail: can't open '/x.log': No such file or directory", "tail: no files"},
		{"tail: cannot open '/x.log' for reading: No such file or directory", "tail: no files remaining"},
		{"/bin/tar: a.tgz: Cannot open: Permission denied", "/bin/tar: Error is not recoverable: exiting now"},
		{"tail: can't open 'a'", "tail: can't open 'b'", "tail: no files"},
	} {
		check(t, lines[0], healthy+strings.Join(lines, "\n")+"\n", lines...)
	}
	check(t, "a child's", "tar (child): a.tgz: Cannot open\ntar (child): Error is not recoverable\ntar: Child returned status 2\ntar: Exiting",
		"tar (child): a.tgz: Cannot open", "tar: Child returned status 2", "tar: Exiting")
	check(t, "another command's", "rm: can't remove 'pid'\nweb: listening", "web: listening")
	check(t, "long before", "web: cannot reach the cache\n"+strings.Repeat("web: serving\n", 4), "web: serving")
	check(t, "a level is no command", "INFO: cannot reach the cache\nINFO: serving", "INFO: serving")
}

func TestACleanupDoesNotHideTheCrash(t *testing.T) {
	const (
		at      = "\n\tat a.B.c(B.java:1)\n"
		main    = `Exception in thread "main" a.NoPortException`
		hook    = `Exception in thread "Thread-0" a.NoPoolException`
		ignored = "Exception ignored in: <function Pool.__del__>\n" + traceback + "close\nOSError: closed\n"
	)
	check(t, "a hook", main+at+hook+at, main, hook)
	check(t, "a logged cleanup", main+at+"ERROR while closing\na.PoolError"+at,
		main, "ERROR while closing", "a.PoolError")
	check(t, "a thread that died before the crash", hook+at+main+at, main)
	check(t, "a thread that died much later", main+at+healthy+hook+at, hook)
	check(t, "a destructor", traceback+"<module>\nKeyError: 1\n"+ignored, "KeyError: 1")
	check(t, "a destructor before the crash", ignored+traceback+"<module>\nKeyError: 1\n", "KeyError: 1")
}

func TestOutputThatPythonHeldBack(t *testing.T) {
	printed := "\nKeyError: 1\n" + strings.Repeat("loaded a plugin\n", 30)
	check(t, "at its exit", traceback+"<module>"+printed, "KeyError: 1")
	check(t, "after a handled exception", traceback+"serve"+printed, "loaded a plugin")
	check(t, "an announced list", traceback+"<module>\nValueError: unset:\nHOST\nPORT\n",
		"ValueError: unset: HOST PORT")
}

func TestATrailerGivesWay(t *testing.T) {
	const complaint = "app: the volume is in use"
	for _, trailer := range []string{
		"Try 'app --help' for more information.",
		"app: hint: remove the lock",
		"If you are sure that it is not,\nremove the lock.",
		"run.sh: line 2: `if then'",
		"Execution of run.pl aborted due to compilation errors.",
		"\tmain::lock() called at run.pl line 3",
	} {
		check(t, trailer, complaint+"\n"+trailer+"\n", complaint)
	}
	for _, last := range []string{"bye", "done", "run.sh: line 1: 7 Aborted ./app"} {
		check(t, last, "cannot lock\n"+last, "cannot lock")
		check(t, last+" without a complaint", "starting\n"+last, last)
	}
	for _, last := range []string{"Please set PORT", "Try 3 of 3 timed out", "Run 7 has no input"} {
		check(t, last, "app: starting\n"+last, last)
	}
	check(t, "an error after advice", "See the help for options\nlock: held by 7\n", "lock: held by 7")
}

func TestNothingBetter(t *testing.T) {
	check(t, "empty", "")
	check(t, "blank", " \n\r\n")
	check(t, "a record without a message", `{"user":"ann"}`)
	check(t, "an exit without a complaint", "INFO ready\nexit status 2\n", "exit status 2")
	check(t, "a termination message", " disk is full \n\n", "disk is full")
	for _, harmless := range []string{"0 errors", "error_log configured", "12 passed, 0 failed", "INFO on error: retry", `level=info msg=done err=<nil>`} {
		check(t, harmless, harmless+"\nwaiting\n", "waiting")
	}
}

func FuzzTelling(f *testing.F) {
	for _, s := range samples(f) {
		f.Add(s.log)
		f.Add(s.log[len(s.log)/2:])
		f.Add(s.log[:len(s.log)/2])
	}
	f.Fuzz(func(t *testing.T, log string) {
		got := Telling(log)
		if len(got) > 3 {
			t.Errorf("too many lines: %q", got)
		}
		for _, s := range got {
			if s == "" || s != strings.TrimSpace(s) || strings.ContainsAny(s, "\r\n") {
				t.Errorf("not one trimmed line: %q", s)
			}
		}
	})
}
