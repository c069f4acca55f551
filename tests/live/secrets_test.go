package live_test

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"os"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/modules/catalog"
	"settled.k8s/tests/cluster"
	"settled.k8s/tests/kit"
)

const canary = "CANARYq7Zx9Kp2Wm4Rt8Yb3Nc6Vd"

func encoded(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

// hidesCanaries looks for the word in any case, and in base64 at each of its three alignments.
func hidesCanaries(t *testing.T, what, output string) {
	t.Helper()
	for _, trace := range []string{"canary", encoded("CANARY"), encoded("xCANARY")[2:9], encoded("xxCANARY")[3:10]} {
		if at := strings.Index(strings.ToLower(output), strings.ToLower(trace)); at >= 0 {
			t.Errorf("%s shows a secret: %s", what, output[max(0, at-200):min(len(output), at+100)])
		}
	}
}

func misplacedSecrets() map[string]string {
	pem := "-----BEGIN PRIVATE KEY-----\n" + canary + "\n-----END PRIVATE KEY-----\n"
	yaml := "kind: Secret\nstringData:\n  password: *" + canary + "\n"
	return map[string]string{
		"PEM": pem, "PEM on one line": strings.ReplaceAll(pem, "\n", " "), "YAML": yaml, "base64": encoded(yaml),
		"JSON": `{"password": "CANARY"}`, "a token": canary, "a JWT": "eyJhbGciOiJSUzI1NiJ9.eyJCANARYxx.CANARY",
	}
}

// plantings returns arguments with the secret in each option in turn, and in each option's own options.
func plantings(options []ansible.Option, secret string) map[string]args {
	all := map[string]args{"an option's name": {secret: 1}}
	for _, option := range options {
		all[option.Name] = args{option.Name: secret}
		if option.Type == ansible.Dict && option.Options == nil {
			all[option.Name+"'s key"] = args{option.Name: args{secret: "a"}}
			all[option.Name+"'s value"] = args{option.Name: args{"app": secret}}
		}
		if option.Options == nil {
			continue
		}
		for name, inner := range plantings(option.Options, secret) {
			for _, other := range option.Options {
				if other.Required && inner[other.Name] == nil {
					inner[other.Name] = "status"
				}
			}
			all[option.Name+"."+name] = args{option.Name: inner}
		}
	}
	return all
}

func TestNoOptionShowsASecret(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.apply("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: there}")
	for _, module := range catalog.Modules() {
		subcommand, name := "helm", "shop"
		if module.Name == "rollout_status" {
			subcommand, name = "rollout", "configmap/there"
		}
		for form, secret := range misplacedSecrets() {
			t.Run(module.Name+"/"+form, func(t *testing.T) {
				t.Parallel()
				run := func(what, stdin string, env []string, words ...string) {
					output, _ := kit.Command(stdin, env, kit.Root("bin", "settled"), words...) // most are refused
					if output == "" {
						t.Errorf("%s: no output", what)
					}
					hidesCanaries(t, what, output)
				}
				// A bare word is a valid address, and the tests must not look up or dial one.
				dials := func(option string) bool { return form == "a token" && (option == "host" || option == "proxy") }
				for where, planted := range plantings(module.Options, secret) {
					given := args{"name": name, "namespace": s.Namespace, "wait": false, "timeout": 1}
					switch where[strings.LastIndex(where, ".")+1:] {
					case "src", "definition":
						delete(given, "name")
					case "label_selectors":
						given["name"], given["kind"] = nil, "configmap"
					}
					maps.Copy(given, planted)
					data, err := json.Marshal(given)
					check(t, err)
					if !dials(where) {
						run(where, string(data), nil, module.Name, "-")
					}
				}
				line := []string{subcommand, "-n", s.Namespace, "--wait=false", "--timeout=1"}
				for _, option := range module.Options {
					if dials(option.Name) {
						continue
					}
					run("--"+option.Name, "", nil, append(line, name, "--"+option.Name+"="+secret)...)
					for _, variable := range option.Env {
						run(variable, "", []string{variable + "=" + secret}, append(line, name)...)
					}
				}
				for variable := range strings.FieldsSeq("KUBECONFIG HELM_KUBECAFILE HELM_KUBECONTEXT HELM_NAMESPACE") {
					run(variable, "", []string{variable + "=" + secret}, append(line, name)...)
				}
				run("an operand", "", nil, append(line, secret)...)
				run("--filename", "", nil, append(line, "-f", secret)...)
				run("--output", "", nil, append(line, "-o", secret)...)
				run("--follow", "", nil, append(line, "--follow="+secret)...)
				run("the command", "", nil, secret)
				run("the arguments file", "", nil, module.Name, secret)
			})
		}
	}
}

// vault installs or upgrades the chart that has a canary in each place.
func (s shop) vault(values args, more ...string) error {
	values["image"] = kit.Image(1)
	data, err := json.Marshal(values)
	check(s.t, err)
	file := write(s.t, s.t.TempDir()+"/values.json", string(data))
	_, err = s.helm(append([]string{"upgrade", "--install", "shop", "testdata/vault", "-f", file}, more...)...)
	return err
}

// showsNoSecret asks in each way that there is, and each answer must have the words.
func (s shop) showsNoSecret(want string, words ...string) {
	s.t.Helper()
	plain := s.state(args{"include": "history"}, want).Raw
	checked := s.state(args{"on_failure": "rollback", "_ansible_check_mode": true, "_ansible_diff": true}, want).Raw
	shell, _ := kit.Command("", nil, kit.Root("bin", "settled"), // it fails, as the module does
		"helm", "shop", "-n", s.Namespace, "--grace=2", "--progress", "--log-lines=20")
	for what, output := range map[string]string{"the module": plain, "check mode": checked, "the command": shell} {
		hidesCanaries(s.t, what, output)
		lacks(s.t, output, "73737373")
		contains(s.t, output, words...)
	}
}

const logsAll = `env | grep ^V_; echo "$V_USER" | base64; echo CANARY-older; echo password refused; exit 3`

func TestNoLogShowsAReleasesSecrets(t *testing.T) {
	t.Parallel()
	needContainers(t)
	for want, script := range map[string]string{"CrashLoop": "script", "ReleaseFailed": "hookScript"} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			s := shop{newSpace(t), helm3}
			check(t, s.vault(args{"password": "CANARY-older"}))
			s.kubectl("patch", "secret", "own", "-p", `{"stringData": {"V_FILLED": "CANARY-filled"}}`)
			const password = `CANARY"<latest>`
			err := s.vault(args{"password": password, script: logsAll}, "--description", "with "+password)
			if (err != nil) != (want == "ReleaseFailed") {
				t.Fatalf("Helm: %v", err)
			}
			s.showsNoSecret(want, "password refused", "V_FILLED=********", "V_HOOK=********")
		})
	}
}

func TestAFailedRollbackShowsNoOlderSecret(t *testing.T) {
	t.Parallel()
	needContainers(t)
	s := shop{newSpace(t), helm3}
	check(t, s.vault(args{"password": `CANARY"<older>`, "job": true}))
	s.kubectl("delete", "job", "seed")
	check(t, s.vault(args{"password": "CANARY-latest", "job": true, "script": "exit 3"}))
	result := s.state(args{"on_failure": "rollback", "include": "history"}, "CrashLoop", "could not", "seed")
	hidesCanaries(t, "the rollback", result.Raw)
	hidesCanaries(t, "the next task", s.state(args{"include": "history", "wait": false}, "").Raw)
}

func TestRolesShowNoSecretAndUseOneCluster(t *testing.T) {
	t.Parallel()
	needOwnNode(t)
	file, err := clientcmd.LoadFromFile(os.Getenv("KUBECONFIG"))
	check(t, err)
	dir, context := t.TempDir(), file.CurrentContext
	file.Contexts["nowhere"], file.CurrentContext = &api.Context{Cluster: "none"}, "nowhere"
	check(t, clientcmd.WriteToFile(*file, dir+"/kubeconfig"))
	variables, err := json.Marshal(args{
		"test_context": context, "test_image": kit.Image(1), "test_password": `CANARY's "pass"`,
		"test_chart":       kit.Root("tests", "live", "testdata", "vault"),
		"test_values_file": write(t, dir+"/values.yml", "password: *CANARY-x\n"),
	})
	check(t, err)
	write(t, dir+"/vars.json", string(variables))
	// Only the newer environment has kubernetes.core, and the Python packages that it needs.
	python := cluster.Tool("ansible", "bin", "python3")
	packages := strings.TrimSpace(command(t, nil, python, "-c", "import site; print(site.getsitepackages()[0])"))
	env := []string{
		"KUBECONFIG=" + dir + "/kubeconfig",
		"ANSIBLE_COLLECTIONS_PATH=" + os.Getenv("ANSIBLE_COLLECTIONS_PATH") + ":" + packages,
	}
	for version, program := range ansibles {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			s := newSpace(t)
			s.apply("apiVersion: helm.cattle.io/v1\nkind: HelmChart\nmetadata: {name: broken}\n" +
				"spec: {chart: none, valuesContent: 'password: \"CANARY'}")
			output := s.playbook(program, "testdata/playbooks/secrets.yml", env,
				"-vvv", "-e", "@"+dir+"/vars.json", "-e", "ansible_python_interpreter="+python)
			hidesCanaries(t, "the playbook", output)
			contains(t, output, "rescued=7")
		})
	}
}

func TestAWorkloadsSecretsAreMasked(t *testing.T) {
	t.Parallel()
	needContainers(t)
	s := newSpace(t)
	const script = `echo "db.shop.test refused $A $B $(cat /s/C)" | tee /dev/termination-log; echo "GET /?password=CANARY"; exit 3`
	spec := strings.Replace(kit.PodSpec(1, script), "name: app,", "name: app, envFrom: [{secretRef: {name: a}}], "+
		"env: [{name: B, valueFrom: {secretKeyRef: {name: b, key: B}}}], volumeMounts: [{name: s, mountPath: /s}],", 1)
	s.apply(
		plainObject("v1", "Secret", "a", "", "stringData: {A: CANARY-a, DB_HOST: db.shop.test}"),
		plainObject("v1", "Secret", "b", "", "stringData: {B: CANARY-b}"),
		plainObject("v1", "Secret", "c", "", "stringData: {C: CANARY-c}"),
		kit.Workload("Job", "web", spec+", volumes: [{name: s, projected: {sources: [{secret: {name: c}}]}}]", ""),
	)
	module := s.rollout(args{"name": "job/web"}, "JobFailed").Raw
	shell, _ := kit.Command("", nil, kit.Root("bin", "settled"), // it fails, as the module does
		"rollout", "job/web", "-n", s.Namespace, "--progress")
	saved, _ := kit.Command(s.kubectl("get", "jobs,pods,secrets", "-o=json"), nil, kit.Root("bin", "settled"), "explain", "job/web", "-f", "-")
	for what, output := range map[string]string{"the module": module, "the command": shell, "a saved file": saved} {
		hidesCanaries(t, what, output)
		contains(t, output, "db.shop.test refused ******** ******** ********")
	}
	python := "ansible_python_interpreter=" + cluster.Tool("ansible", "bin", "python3")
	lacks(t, s.playbook("ansible", "testdata/playbooks/no_log.yml", nil, "-e", python), "db.shop.test")
}

func TestAnErrorThatCannotBeMaskedIsWithheld(t *testing.T) {
	t.Parallel()
	for binary, want := range map[string]string{"": "weak ********", "/bin/false": "could not be masked", "/no/such": "is not a program"} {
		output, err := kit.Command("", []string{"SETTLED_BINARY=" + binary}, cluster.Tool("ansible", "bin", "ansible"), "localhost",
			"-m", "debug", "-a", `{"msg": "{{ 'weak CANARY' | settled.k8s.mask_values([{'password': 'CANARY'}]) }}"}`)
		check(t, err)
		hidesCanaries(t, "the filter", output)
		contains(t, output, want)
	}
}
