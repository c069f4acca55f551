package rules_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"settled.k8s/module_utils/explain/report"
)

func (c console) all() string {
	result, _ := json.Marshal(c.Result)
	return strings.Join(append([]string{c.report(), string(result)}, c.progress...), "\n")
}

func shows(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is not in:\n%s", part, got)
		}
	}
}

func hides(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(got, part) {
			t.Errorf("%q is in:\n%s", part, got)
		}
	}
}

func crashedWith(message string) string {
	return fmt.Sprintf("restartCount: 3, state: {terminated: {exitCode: 3, message: %q}}", message)
}

func watchFleet(t *testing.T, log string, states ...string) console {
	t.Helper()
	s, names := fleet(states...)
	return watchConsole(t, s, log, report.Kubectl{}, names...)
}

func TestAPasswordInAnImageIsNotShown(t *testing.T) {
	for _, image := range []string{"bot:Hunter2@r.test/web:2", "https://bot:Hunter2@r.test/web:2"} {
		s := story{0: {
			web(2, image, counts(2, 2, 1, 1)), withAvailablePod(set("web", 1, "app:1", 1)), set("web", 2, image, 1),
			webPod(2, image, "state: {waiting: {reason: InvalidImageName, message: invalid reference format}}"),
		}}
		c := watchConsole(t, s, "", report.Kubectl{}, "deploy/web")
		hides(t, c.all(), "Hunter2")
		shows(t, c.report(), "image app:1 -> ", "********@r.test/web:2")
	}
}

func TestATerminationMessageThatBeginsInASecret(t *testing.T) {
	c := watchFleet(t, "", crashedWith("dfish-42@db refused\n"))
	hides(t, c.all(), "fish")
	shows(t, c.report(), "Message: ********@db refused")
	same(t, c.Targets[0].Findings[0].Log, "********@db refused")
}

func TestATerminationMessageIsQuotedOnce(t *testing.T) {
	const message = "DB_URL is not set"
	for _, log := range []string{message + "\nbye now\n", "FATAL: " + message + "\n", "ERROR no cache\n" + message + "\n", ""} {
		if got := watchFleet(t, log, crashedWith(message)).report(); strings.Count(got, message) != 1 {
			t.Errorf("with the log %q:\n%s", log, got)
		}
	}
	copied := "ERROR no cache\n" + strings.Repeat("\tat shop.Main.run(Main.java:7)\n", 80)
	hides(t, watchFleet(t, copied, crashedWith(copied[len(copied)-2048:])).report(), "Message:")
}

func TestACarriageReturnEndsALineOfALog(t *testing.T) {
	got := watchFleet(t, "progress 2\rFATAL: no db for sword\rfish-42\nbye\n", crashed(3)).report()
	shows(t, got, "Log:     FATAL: no db for ********\n")
}

func TestALongLineKeepsItsRootCause(t *testing.T) {
	for _, steps := range []int{3, 30, 300} {
		c := watchFleet(t, "FATAL: run: "+strings.Repeat("swordfish-42 step: ", steps)+"connection refused\n", crashed(3))
		for _, text := range []string{c.report(), c.Msg, strings.Join(c.progress, "\n")} {
			shows(t, text, "FATAL: run: ", "step: connection refused")
			hides(t, text, "sword", "-42")
			if strings.Contains(text, "...") != (steps > 3) {
				t.Errorf("with %d steps:\n%s", steps, text)
			}
		}
	}
}

func TestTheRootCauseIsTheLastRowToGo(t *testing.T) {
	const context, exception, root = "ERROR context line", "IllegalStateException: no pool", "Caused by: java.sql.SQLException"
	reportWith := func(others int, kubectl report.Kubectl) string {
		states := []string{crashedWith("gave up"), crashedWith("gave up")}
		for i := range others {
			states = append(states, fmt.Sprintf("restartCount: 3, state: {terminated: {exitCode: %d}}", 10+i))
		}
		s, names := fleet(states...)
		got := watchConsole(t, s, context+"\n"+javaTrace, kubectl, names...).report()
		if strings.Count(got, "\n") > 11 {
			t.Errorf("too long:\n%s", got)
		}
		own, _, _ := strings.Cut(got, "Same:")
		return own
	}
	shows(t, reportWith(0, report.Kubectl{}), "Log:     "+context, exception, root)
	shows(t, reportWith(4, report.Kubectl{}), "Log:     java.lang."+exception, root)
	shows(t, reportWith(6, report.Kubectl{}), "Where:", "Message: gave up", "Log:     "+root)
	shows(t, reportWith(6, report.Kubectl{Elsewhere: true}), "Log:     "+root)
}

func TestCrashesWhoseLogsWereNotReadAreNoOtherCause(t *testing.T) {
	states := slices.Repeat([]string{crashed(3)}, 40)
	c := watchFleet(t, "FATAL: no db\n", states...)
	shows(t, c.report(), "Same:    39 more targets: ", " and 34 more (30 logs not read)\n")
	hides(t, c.report(), "Also:")
	if progress := strings.Join(c.progress, "\n"); strings.Count(progress, "exit 3") != 1 {
		t.Errorf("the cause is not told once:\n%s", progress)
	}

	states[39] = crashedWith("no licence")
	shows(t, watchFleet(t, "FATAL: no db\n", states...).report(), "Same:    38 more", "Also:    deployment/app-39: ")
}

func TestProgressHasTheLogHoweverManyCrashedFirst(t *testing.T) {
	c := watchFleet(t, "FATAL: no db\n", slices.Repeat([]string{crashed(3)}, 300)...)
	shows(t, c.progress[0], "deployment/app-0: ", "Log: FATAL: no db")
}

func TestPortsAndCodesTellCrashesApart(t *testing.T) {
	first := crashedWith("10:00:01 10.0.0.1:5432 refused, HTTP 401")
	got := watchFleet(t, "", first, crashedWith("10:00:01 10.0.0.1:6379 refused, HTTP 503"), crashedWith("10:00:07 10.0.0.2:5432 refused, HTTP 401")).report()
	shows(t, got, "Same:    1 more target: deployment/app-2\n", "Also:    deployment/app-1: ", "HTTP 503")
}
