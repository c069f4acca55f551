package evidence

import (
	"context"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/logline"
)

func TestALongLogIsNotCutInsideAWord(t *testing.T) {
	for _, unit := range []string{"swordfish1\n", "swordfish1 "} {
		brokenOff := io.MultiReader(strings.NewReader(strings.Repeat(unit, heldBytes)+"sword"), iotest.ErrReader(io.ErrClosedPipe))
		words := strings.Fields(keptPart(endOf(brokenOff), keptBytes))
		if first, last := words[0], words[len(words)-1]; first != "swordfish1" || last != first {
			t.Errorf("it runs from %q to %q", first, last)
		}
	}
}

func TestTheEndOfAHugeLogIsRead(t *testing.T) {
	const last = "FATAL: no disk"
	for name, log := range map[string]string{
		"many long lines": strings.Repeat(strings.Repeat("x", 32<<10)+"\n", 290),
		"one line":        strings.Repeat("word ", 2<<20) + "\n",
	} {
		collector := NewCollector(&runs{logs: []string{log + last}}, 5, nil)
		got := logline.Telling(collector.read(t.Context(), verdict.Finding{Run: verdict.LatestRun}))
		if !slices.Equal(got, []string{last}) {
			t.Errorf("%s: quoted %.60q", name, got)
		}
	}
}

// runs answers each request with the end of its next log, and fails when it has no more.
type runs struct {
	Source
	logs  []string
	asked []int64
}

func (r *runs) Log(_ context.Context, _ object.Ref, options *corev1.PodLogOptions) (io.ReadCloser, error) {
	r.asked = append(r.asked, *options.TailLines)
	if len(r.asked) > len(r.logs) {
		return nil, io.ErrUnexpectedEOF
	}
	return io.NopCloser(strings.NewReader(lastLines(r.logs[len(r.asked)-1], int(*options.TailLines)) + "\n")), nil
}

func TestOnlyACutTraceIsReadAgain(t *testing.T) {
	const head, frame = "java.lang.StackOverflowError", "\n\tat a.B.c(B.java:1)"
	deep := head + strings.Repeat(frame, 1024)
	wide := head + strings.Repeat("\n\tat "+strings.Repeat("a.", 200)+"c(B.java:1)", 200)
	once, twice := []int64{searchedLines}, []int64{searchedLines, traceLines}
	for name, c := range map[string]struct {
		logs  []string
		asked []int64
		found bool
	}{
		"too many lines":      {[]string{deep, deep}, twice, true},
		"too many bytes":      {[]string{wide, wide}, twice, true},
		"a short trace":       {[]string{head + strings.Repeat(frame, 100)}, once, true},
		"a busy log":          {[]string{head + strings.Repeat("\nGET /items", 1024)}, once, false},
		"a failed second try": {[]string{deep}, twice, false},
		"another run":         {[]string{deep, head}, twice, false},
	} {
		source := &runs{logs: c.logs}
		collector, f := NewCollector(source, 5, nil), verdict.Finding{Run: verdict.PreviousRun}
		log := collector.logOf(f, collector.read(t.Context(), f))
		found := strings.HasPrefix(log.Recent, head)
		if !slices.Equal(source.asked, c.asked) || found != c.found || log.Tail != lastLines(c.logs[0], 5) {
			t.Errorf("%s: asked for %v, found the exception: %t, the tail is %q", name, source.asked, found, log.Tail)
		}
	}
}
