package faults

import (
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settled.k8s/tests/kit"
)

// rotation accepts only the token that a file has now, and changes it.
func rotation(t *trial, user func(file string) kit.Args) error {
	file := filepath.Join(t.dir, t.Namespace+".token")
	if err := os.WriteFile(file, []byte("first-token"), 0o600); err != nil {
		return err
	}
	return t.through(func(w http.ResponseWriter, r *http.Request) bool {
		if token, _ := os.ReadFile(file); r.Header.Get("Authorization") == "Bearer "+string(token) {
			return false
		}
		w.WriteHeader(http.StatusUnauthorized)
		_, _ = io.WriteString(w, "Unauthorized")
		return true
	}, func(proxy *kit.Proxy) error {
		t.start(kit.Args{"kubeconfig": kit.Args{
			"current-context": "c", "contexts": []kit.Args{{"name": "c", "context": kit.Args{"cluster": "c", "user": "u"}}},
			"clusters": []kit.Args{{"name": "c", "cluster": kit.Args{"server": proxy.URL, "insecure-skip-tls-verify": true}}},
			"users":    []kit.Args{{"name": "u", "user": user(file)}},
		}})
		err := os.WriteFile(file, []byte("second-token"), 0o600)
		proxy.CloseClientConnections()
		return errors.Join(err, t.finish())
	})
}

// userWho returns the options to act as a user with the verbs on Deployments, ReplicaSets and Secrets.
func (t *trial) userWho(verbs ...string) (kit.Args, error) {
	name, rbac := metav1.ObjectMeta{Name: "limited"}, t.Client.RbacV1()
	rules := []rbacv1.PolicyRule{
		{APIGroups: []string{"", "apps"}, Resources: []string{"deployments", "replicasets", "secrets"}, Verbs: verbs},
	}
	_, roleErr := rbac.Roles(t.Namespace).Create(t.ctx, &rbacv1.Role{ObjectMeta: name, Rules: rules}, metav1.CreateOptions{})
	_, err := rbac.RoleBindings(t.Namespace).Create(t.ctx, &rbacv1.RoleBinding{
		ObjectMeta: name,
		RoleRef:    rbacv1.RoleRef{Kind: "Role", Name: name.Name},
		Subjects:   []rbacv1.Subject{{Kind: "User", Name: name.Name}},
	}, metav1.CreateOptions{})
	return kit.Args{
			"impersonate_user": name.Name,
		}, errors.Join(
			roleErr,
			err,
			kit.Eventually("the role is in force", func() bool {
				return t.Client.AppsV1().RESTClient().Get().Namespace(t.Namespace).Resource("deployments").Name("web").
					SetHeader("Impersonate-User", name.Name).Do(t.ctx).Error() ==
					nil
			}),
		)
}
