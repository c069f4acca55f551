package jsonlimit

import (
	"fmt"
	"strings"
	"testing"
)

func TestLimitsOnYAML(t *testing.T) {
	const perDocument = 1000
	long := "a: &a " + strings.Repeat("x", 1<<20) + "\n"
	nested := "a0: &a0 [x, x]\n"
	for i := range 70 {
		nested += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	full := strings.Repeat("- a\n", 400) + "---\n"
	for name, c := range map[string]struct{ text, want string }{
		"a long list":             {strings.Repeat("- a\n", 600), "limit of 1000 lines"},
		"CR alone":                {strings.Repeat("a: b\r", 1100), "limit of 1000 lines"},
		"CRLF":                    {strings.Repeat("a: b\r\n", 900), ""},
		"keys like separators":    {strings.Repeat("---a: b\n", 1100), "limit of 1000 lines"},
		"many documents":          {strings.Repeat(full, 100), ""},
		"too many documents":      {strings.Repeat(full, 3000), "limit of 2000000 lines"},
		"a few aliases":           {long + "b: [*a, *a]", ""},
		"a long text, repeated":   {long + "b: [" + strings.Repeat("*a,", 20) + "]", "aliases repeat more"},
		"aliases of aliases":      {nested, "aliases repeat more"},
		"what only looks like it": {"a: 'x &y *z", ""},
	} {
		err := CheckYAML([]byte(c.text), perDocument)
		if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
