package evidence

import (
	"context"
	"io"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/verdict"
)

const (
	// A log is read up to readBytes, in case its last lines are huge, and the end of that is kept.
	readBytes = 4 << 20
	keptBytes = 64 << 10
	keptLogs  = Targets * findingsPerTarget
)

type containerID struct {
	pod  verdict.Involved
	name string
}

type keptLog struct {
	restarts int32
	text     string
}

// Keep saves the logs of crashed containers while they can be had. A failed DeploymentConfig,
// a Job and a Helm hook may all delete their pods before the wait ends.
func (c *Collector) Keep(ctx context.Context, findings []verdict.Finding) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, index := range representatives(findings) {
		f := findings[index]
		id := containerID{f.Pod, f.Container}
		kept := c.kept[id]
		if f.ExitCode == nil || (kept == nil && len(c.kept) == keptLogs) || (kept != nil && kept.restarts == f.Restarts) {
			continue
		}
		if kept == nil {
			kept = &keptLog{}
			c.kept[id] = kept
		}
		kept.restarts = f.Restarts
		go func() {
			ctx, cancel := context.WithTimeout(ctx, patience)
			defer cancel()
			if log := c.read(ctx, f); log != "" {
				c.mu.Lock()
				defer c.mu.Unlock()
				kept.text = log
			}
		}()
	}
}

// log returns the best account of a finding that there is: its log now, as it was kept, or its termination message.
func (c *Collector) log(ctx context.Context, f verdict.Finding) string {
	if log := c.read(ctx, f); log != "" {
		return log
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if kept := c.kept[containerID{f.Pod, f.Container}]; kept != nil && kept.text != "" {
		return kept.text
	}
	return lastLines(f.LastWords, c.logLines)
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
	lines := int64(c.logLines)
	stream, err := c.source.Log(
		ctx, object.Pods.Ref(f.Pod.Namespace, f.Pod.Name),
		&corev1.PodLogOptions{Container: f.Container, Previous: previous, TailLines: &lines},
	)
	if err != nil {
		c.noteRefusal(err, "get pods/log", f.Pod.Namespace)
		return ""
	}
	defer func() { _ = stream.Close() }()
	data, _ := io.ReadAll(io.LimitReader(stream, readBytes)) // a part is better than nothing
	log := keptPart(string(data))
	// The kubelet answers 200 with this when it has removed the container.
	if strings.HasPrefix(log, "unable to retrieve container logs") {
		return ""
	}
	return lastLines(log, c.logLines)
}

// keptPart returns the end of a log. It cuts between lines, or else between words, because
// a piece of a secret would not be recognised when the log is scrubbed.
func keptPart(log string) string {
	if len(log) == readBytes {
		if end := strings.LastIndexAny(log, " \n"); end > len(log)-keptBytes {
			log = log[:end]
		}
	}
	if len(log) <= keptBytes {
		return log
	}
	log = strings.TrimRight(log[len(log)-keptBytes:], " \r\n")
	for _, separator := range []string{"\n", " "} {
		if _, rest, found := strings.Cut(log, separator); found && len(rest) > keptBytes/2 {
			return rest
		}
	}
	return log
}

func lastLines(log string, limit int) string {
	lines := strings.Split(strings.TrimRight(log, " \r\n"), "\n")
	return strings.Join(lines[max(0, len(lines)-limit):], "\n")
}
