package report

import (
	"testing"

	"settled.k8s/module_utils/model/verdict"
)

func TestOnlySomeNumbersTellCausesApart(t *testing.T) {
	agree := func(pair [2]string) bool {
		one, other := verdict.Finding{Pod: verdict.Involved{Name: "web-1"}}, verdict.Finding{Pod: verdict.Involved{Name: "api-2"}}
		return steady(one, pair[:1]) == steady(other, pair[1:])
	}
	for _, pair := range [][2]string{
		{"2026-01-09T10:00:01.123Z no db", "2026-01-10T11:20:02.9Z no db"},
		{"2026-01-09 10:00:01,123 ERROR [exec-1] no db", "2026-01-09 10:00:02,004 ERROR [exec-12] no db"},
		{"2026/01/09 10:00:01 [emerg] 1#1: no db", "2026/01/09 10:00:11 [emerg] 27#27: no db"},
		{"F0109 10:00:01.000123       1 main.go:7] no db", "F0110 10:00:02.100123      14 main.go:7] no db"},
		{"10:00:01 UTC [7] FATAL: no db", "10:00:02 UTC [41] FATAL: no db"},
		{"read tcp 10.0.0.7:41234->10.1.0.1:5432: reset", "read tcp 10.0.0.12:50001->10.1.0.2:5432: reset"},
		{"attempt 3 of 5 failed in 1.2s", "attempt 4 of 5 failed in 950ms"},
		{"gave up after 30001ms, pid=7", "gave up after 30012ms, pid=19"},
		{"request 3f2a9c1e-77aa-4c1d-9e0f-0123456789ab at 0xc000123", "request 00b1d2e3-12cd-4e5f-8a9b-ba9876543210 at 0xc000f00"},
		{"web-1 cannot join", "api-2 cannot join"},
	} {
		if !agree(pair) {
			t.Errorf("two causes: %q", pair)
		}
	}
	for _, pair := range [][2]string{
		{"10.0.0.1:5432 refused", "10.0.0.1:6379 refused"},
		{"db:5432 refused", "db:6379 refused"},
		{"10:00:01 HTTP 401", "10:00:01 HTTP 503"},
		{"10:00:01 401 from the vault", "10:00:01 503 from the vault"},
		{"ORA-01017", "ORA-12541"},
		{"errno 2", "errno 13"},
	} {
		if agree(pair) {
			t.Errorf("one cause: %q", pair)
		}
	}
}
