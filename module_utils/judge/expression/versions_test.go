package expression

import "testing"

func TestCompareVersions(t *testing.T) {
	order, err := CompileText("string(compareVersions(a, b))")
	if err != nil {
		t.Fatal(err)
	}
	for _, each := range []struct{ a, b, want string }{
		{"1.9.0", "1.10.0", "-1"},
		{"1.10.0", "1.9.0", "1"},
		{"v1.31.2+k3s1", "1.31.2", "0"},
		{"4.16", "4.16.0", "0"},
		{"2.0.0-rc.1", "2.0.0", "-1"},
		{"1.2.3.10", "1.2.3.9", "1"},
		{"", "1.0", ""},
		{"1.0", "latest", ""},
	} {
		got, err := order.Text(Variables{"a": each.a, "b": each.b})
		if got != each.want || (err != nil) != (each.want == "") {
			t.Errorf("%q against %q: got %q and %v, want %q", each.a, each.b, got, err, each.want)
		}
	}
}
