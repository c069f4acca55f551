package rules_test

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"settled.k8s/module_utils/explain/report"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/tests/replay"
)

// everything is all that is shown or returned.
func (c console) everything() string {
	result, _ := json.Marshal(c.Result)
	return strings.Join(c.progress, "\n") + "\n" + c.report() + "\n" + string(result)
}

func filledSecret(name, password string) string {
	return "{kind: Secret, metadata: {name: " + name + "}, data: {password: " + base64.StdEncoding.EncodeToString([]byte(password)) + "}}"
}

func TestWhatAJobHasPutInASecretIsNotShown(t *testing.T) {
	const password = "filled-in-later-7"
	manifest := withManifest("{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}", "{apiVersion: v1, kind: Secret, metadata: {name: db}}")
	deployed := story{
		0: {record(1, "deployed", "", 0, manifest), "{kind: Secret, metadata: {name: db}}"}, 5: {filledSecret("db", password)},
	}
	probed := rolling(unready).then(story{20: {event(newWebPod+"/app", "Unhealthy!", 20, "Readiness probe failed: refused "+password)}})
	for name, s := range map[string]story{"in a log": crashLoop(), "to a probe": probed} {
		c := watchConsole(t, deployed.then(s), "refused "+password, report.Kubectl{}, "release/web")
		for _, shown := range []string{strings.Join(c.progress, "\n"), c.report(), c.Msg} {
			if strings.Contains(shown, password) || !strings.Contains(shown, "refused ********") {
				t.Errorf("%s: %s", name, shown)
			}
		}
	}
}

// probedReleases has releases whose pods each tell their probe what a Job has put into the Secret NAME-db.
func probedReleases(t *testing.T, count int) (cluster *replay.Cluster, goals []verdict.Goal) {
	t.Helper()
	s := story{}
	for i, name := range numbered(count, "app-%d") {
		password := fmt.Sprintf("filled-in-later-%c", 'a'+i)
		stored, goal := deployedRelease(
			name, "{apiVersion: apps/v1, kind: Deployment, metadata: {name: "+name+"}}",
			"{apiVersion: v1, kind: Secret, metadata: {name: "+name+"-db}}", "{apiVersion: v1, kind: Secret, metadata: {name: "+name+"-tls}}",
		)
		s[0] = append(
			s[0], stored, filledSecret(name+"-db", password), filledSecret(name+"-tls", "a-private-key"),
			oneApp(name, 0), set(name, 1, "app:1", 1), pod(name+"-x", "ReplicaSet/"+name+"-1", "app: "+name, "app:1", unready),
		)
		s[20] = append(s[20], event("Pod/"+name+"-x/app", "Unhealthy!", 20, "Readiness probe failed: refused "+password))
		goals = append(goals, goal)
	}
	return &replay.Cluster{History: s.history(t)}, goals
}

func TestAProbeIsQuotedOnlyOnceTheSecretsHaveBeenRead(t *testing.T) {
	down := apierrors.NewInternalError(errors.New("etcd is down"))
	forbidden := apierrors.NewForbidden(schema.GroupResource{Resource: "secrets"}, "", errors.New("not allowed"))
	for name, c := range map[string]struct {
		releases      int
		db, tls       error
		want, warning string
	}{
		"all were read":                  {releases: 1, want: "refused ********"},
		"more releases than get logs":    {releases: 14, want: "refused ********"},
		"a read fails":                   {releases: 1, db: down, want: "is not ready", warning: "are left out"},
		"another read is refused, later": {releases: 1, db: down, tls: forbidden, want: "is not ready", warning: "are left out"},
		"only another read is refused":   {releases: 1, tls: forbidden, want: "refused ********", warning: "may show"},
	} {
		t.Run(name, func(t *testing.T) {
			cluster, goals := probedReleases(t, c.releases)
			cluster.Before = func(verb string, q object.Query, _ time.Duration) (time.Duration, error) {
				switch {
				case verb == "get" && strings.HasSuffix(q.Name, "-db"):
					return 0, c.db
				case q.Detail == object.Whole && strings.HasSuffix(q.Name, "-tls"):
					return time.Millisecond, c.tls
				}
				return 0, nil
			}
			got := consoleOf(t, cluster, report.Kubectl{}, goals...)
			if strings.Contains(got.everything(), "filled-in-later") || !strings.Contains(got.Msg, c.want) ||
				!strings.Contains(strings.Join(got.Warnings, "\n"), c.warning) {
				t.Errorf("got: %s", got.everything())
			}
		})
	}
}

// using gives each of a story's pods more in its spec, and in its container.
func using(s story, spec, container string) story {
	changed := story{}
	for at, documents := range s {
		for _, document := range documents {
			if strings.HasPrefix(document, "{kind: Pod,") {
				document = strings.Replace(document, "containers: [{", spec+"containers: [{"+container, 1)
			}
			changed[at] = append(changed[at], document)
		}
	}
	return changed
}

const fromDB = "envFrom: [{secretRef: {name: db}}], "

func TestAPodsSecretsAreMaskedInAllThatItSays(t *testing.T) {
	const password, says = "correct-horse", "db.shop.svc refused correct-horse for app"
	secret := story{0: {edited(filledSecret("db", password), "data: {", "data: {host: ZGIuc2hvcC5zdmM=, user: YXBw, ")}}
	probed := rolling(unready).then(story{20: {event(newWebPod+"/app", "Unhealthy!", 20, "Readiness probe failed: "+says)}})
	for use, in := range map[string][2]string{
		"env":                    {"", "env: [{name: A, valueFrom: {secretKeyRef: {name: db, key: password}}}], "},
		"envFrom":                {"", fromDB},
		"a literal":              {"", "env: [{name: DB_PASSWORD, value: " + password + "}], "},
		"a volume":               {"volumes: [{name: v, secret: {secretName: db}}], "},
		"a projected volume":     {"volumes: [{name: v, projected: {sources: [{secret: {name: db}}]}}], "},
		"a CSI volume":           {"volumes: [{name: v, csi: {driver: d, nodePublishSecretRef: {name: db}}}], "},
		"an init container":      {"initContainers: [{" + fromDB + "name: init}], "},
		"an ephemeral container": {"ephemeralContainers: [{" + fromDB + "name: debug}], "},
	} {
		for place, c := range map[string]struct {
			story story
			log   string
		}{"log": {crashLoop(), says}, "termination message": {rolling(unready).then(story{10: newPod(crashedWith(says))}), ""}, "probe": {probed, ""}} {
			got := watchConsole(t, using(c.story, in[0], in[1]).then(secret), c.log, report.Kubectl{}, "deploy/web")
			for _, shown := range []string{strings.Join(got.progress, "\n"), got.report(), got.Msg} {
				if strings.Contains(got.everything(), password) || !strings.Contains(shown, "db.shop.svc refused ******** for app") {
					t.Errorf("%s, in its %s: %s", use, place, shown)
				}
			}
		}
	}
}

func TestSecretsAreReadOnlyForAQuote(t *testing.T) {
	for name, s := range map[string]story{
		"a success":     rolling(unready).then(story{30: rolledOut}),
		"a failed pull": rolling(waiting("ErrImagePull")),
	} {
		got := watchConsole(t, using(s, "", fromDB), "", report.Kubectl{}, "deploy/web")
		if requests := strings.Join(got.requests, ", "); strings.Contains(requests, "secrets") || got.Failed == (name == "a success") {
			t.Errorf("%s: %s; %s", name, got.Msg, requests)
		}
	}
}

func TestALogWhoseSecretsCannotBeRead(t *testing.T) {
	forbidden := apierrors.NewForbidden(schema.GroupResource{Resource: "secrets"}, "", errors.New("not allowed"))
	for name, c := range map[string]struct {
		get, list          error
		log, want, warning string
	}{
		"no right":         {forbidden, forbidden, "db refused ?password=correct-horse", "db refused ?password=********", "may show"},
		"only list":        {forbidden, nil, "db refused correct-horse", "db refused ********", ""},
		"the server fails": {errors.New("etcd is down"), nil, "db refused correct-horse", "exit 3", "are left out"},
	} {
		s := using(crashLoop(), "", fromDB).then(story{0: {filledSecret("db", "correct-horse")}})
		cluster := &replay.Cluster{History: s.history(t), Logs: map[string]string{"app": c.log}}
		cluster.Before = func(verb string, q object.Query, _ time.Duration) (time.Duration, error) {
			return 0, map[string]error{"get Secret": c.get, "list Secret": c.list}[verb+" "+q.Kind]
		}
		got := consoleOf(t, cluster, report.Kubectl{}, named("deploy", "shop", "web").Goal())
		warnings := strings.Join(got.Warnings, "\n")
		if strings.Contains(got.everything(), "horse") || !strings.Contains(got.Msg, c.want) ||
			!strings.Contains(strings.Join(got.progress, "\n"), c.want) ||
			!strings.Contains(warnings, c.warning) || (warnings == "") != (c.warning == "") {
			t.Errorf("%s: %s", name, got.everything())
		}
	}
}

func TestLogLinesDoNotCutAKeyFromItsMarks(t *testing.T) {
	log := "-----BEGIN PRIVATE KEY-----\n" + strings.Repeat("short/key+line\n", 9) + "-----END PRIVATE KEY-----\nerror: bad key\n"
	got := watchConsole(t, crashLoop(), log, report.Kubectl{}, "deploy/web")
	if strings.Contains(got.everything(), "key+line") || !strings.Contains(got.Msg, "error: bad key") {
		t.Error(got.everything())
	}
}
