package ansible

import "testing"

func TestWhetherTheUserIsElsewhere(t *testing.T) {
	for name, c := range map[string]struct {
		arguments, ssh, sudo string
		want                 bool
	}{
		"in place":                     {`{}`, "", "", false},
		"a bare library, over ssh":     {`{}`, "10.0.0.1 5 10.0.0.2 22", "", true},
		"a bare library, with become":  {`{}`, "", "/bin/sh -c echo BECOME-SUCCESS-abc", true},
		"a playbook that sudo has run": {`{}`, "", "/usr/bin/ansible-playbook site.yml", false},
		"the action says no":           {`{"_ansible_settled_remote": false}`, "10.0.0.1 5 10.0.0.2 22", "", false},
		"the action says yes":          {`{"_ansible_settled_remote": true}`, "", "", true},
	} {
		t.Setenv("SSH_CONNECTION", c.ssh)
		t.Setenv("SUDO_COMMAND", c.sudo)
		if invocation, err := ParseInvocation([]byte(c.arguments)); err != nil || invocation.Remote != c.want {
			t.Errorf("%s: got %t, %v", name, invocation.Remote, err)
		}
	}
}
