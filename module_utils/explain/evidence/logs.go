package evidence

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/logline"
)

const (
	// Of a log whose last lines are huge, at least the last heldBytes are held while it is read.
	heldBytes = 1 << 20
	keptBytes = 64 << 10
	keptLogs  = Targets * findingsPerTarget
	// This many lines are searched for the telling one, since a stack trace is far longer than log_lines.
	searchedLines = 300
	// A log that is nothing but a trace is read again, further back. The JVM prints up to 1,024 frames.
	traceLines = 2000
	traceBytes = 256 << 10
)

type keptLog struct {
	restarts int32
	text     string
}

// Keep saves the logs of crashed containers while they can be had. A failed DeploymentConfig,
// a Job and a Helm hook may all delete their pods before the wait ends.
func (c *Collector) Keep(ctx context.Context, findings []verdict.Finding) {
	c.keep(ctx, findings, keptLogs)
}

// KeepShown is Keep for the findings that progress shows. They have room of their own, since others may crash first.
func (c *Collector) KeepShown(ctx context.Context, findings []verdict.Finding) {
	c.keep(ctx, findings, 2*keptLogs)
}

func (c *Collector) keep(ctx context.Context, findings []verdict.Finding, room int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, f := range representatives(findings) {
		id := f.ContainerID()
		kept := c.kept[id]
		if f.ExitCode == nil || (kept == nil && len(c.kept) >= room) || (kept != nil && kept.restarts == f.Restarts) {
			continue
		}
		if kept == nil {
			kept = &keptLog{}
			c.kept[id] = kept
		}
		kept.restarts = f.Restarts
		go func() {
			ctx, cancel := context.WithTimeout(ctx, Patience)
			defer cancel()
			if log := c.read(ctx, f); log != "" {
				c.mu.Lock()
				defer c.mu.Unlock()
				kept.text = log
				select {
				case c.Arrived <- struct{}{}:
				default:
				}
			}
		}()
	}
}

// Kept returns the logs that there are of the findings without a request.
func (c *Collector) Kept(findings []verdict.Finding) outcome.Logs {
	var logs outcome.Logs
	for _, f := range representatives(findings) {
		if log := c.logOf(f, ""); log != (outcome.Log{}) {
			if logs == nil {
				logs = outcome.Logs{}
			}
			logs[f.ContainerID()] = log
		}
	}
	return logs
}

// logOf returns the best account of a finding that there is: its log now, as it was kept, or its termination message.
func (c *Collector) logOf(f verdict.Finding, now string) outcome.Log {
	if c.logLines == 0 {
		return outcome.Log{}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if kept := c.kept[f.ContainerID()]; now == "" && kept != nil && f.ExitCode != nil {
		now = kept.text
	}
	tail := lastLines(cmp.Or(now, f.TerminationMessage), c.logLines)
	return outcome.Log{Recent: now, Tail: tail, TerminationMessage: f.TerminationMessage}
}

func (c *Collector) read(ctx context.Context, f verdict.Finding) string {
	if c.logLines == 0 || f.Run == verdict.NoRun {
		return ""
	}
	log := c.readRun(ctx, f, f.Run == verdict.PreviousRun)
	if log == "" && f.ExitCode != nil && f.Restarts > 0 {
		return c.readRun(ctx, f, f.Run != verdict.PreviousRun) // it has been restarted, or crashed again, since
	}
	return log
}

func (c *Collector) readRun(ctx context.Context, f verdict.Finding, previous bool) string {
	defer c.survive()
	lines := int64(max(c.logLines, searchedLines))
	whole := c.tail(ctx, f, previous, lines)
	log := keptPart(whole, keptBytes)
	cut := len(whole) > keptBytes || int64(strings.Count(whole, "\n")) >= lines-1
	if cut && logline.MostlyTrace(log) {
		// The second read may fail, or meet another run of the container.
		longer := keptPart(c.tail(ctx, f, previous, max(lines, traceLines)), traceBytes)
		if strings.Contains(longer, log) {
			return longer
		}
	}
	return log
}

func (c *Collector) tail(ctx context.Context, f verdict.Finding, previous bool, lines int64) string {
	stream, err := c.source.Log(
		ctx, object.Pods.Ref(f.Pod.Namespace, f.Pod.Name),
		&corev1.PodLogOptions{Container: f.Container, Previous: previous, TailLines: &lines},
	)
	if err != nil {
		c.noteRefusal(err, "get pods/log", f.Pod.Namespace)
		return ""
	}
	defer func() { _ = stream.Close() }()
	log := endOf(stream)
	// The kubelet answers 200 with this when it has removed the container.
	if strings.HasPrefix(log, "unable to retrieve container logs") {
		return ""
	}
	return log
}

// endOf reads all of a log, since the API cannot limit it to its last bytes. If it breaks off, a part is better than
// nothing, but a piece of a word would not be recognised as a secret.
func endOf(stream io.Reader) string {
	var held bytes.Buffer
	for {
		_, err := io.CopyN(&held, stream, heldBytes)
		if errors.Is(err, io.EOF) {
			return held.String()
		}
		if err != nil {
			return string(held.Bytes()[:max(0, bytes.LastIndexAny(held.Bytes(), " \n"))])
		}
		held.Next(held.Len() - heldBytes)
	}
}

// keptPart returns the end of a log. It cuts between lines, or else between words, because
// a piece of a secret would not be recognised when the log is scrubbed.
func keptPart(log string, limit int) string {
	log = strings.TrimRight(log, " \r\n")
	if len(log) <= limit {
		return log
	}
	log = log[len(log)-limit:]
	for _, separator := range []string{"\n", " "} {
		_, rest, found := strings.Cut(log, separator)
		if found && len(rest) > limit/2 {
			return rest
		}
	}
	return log
}

func lastLines(log string, limit int) string {
	lines := strings.Split(strings.TrimRight(log, " \r\n"), "\n")
	return strings.Join(lines[max(0, len(lines)-limit):], "\n")
}
