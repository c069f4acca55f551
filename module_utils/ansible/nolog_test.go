package ansible

import (
	"context"
	"errors"
	"strings"
	"testing"

	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/text/redact"
)

func TestUnderNoLogMsgQuotesNothing(t *testing.T) {
	for want, run := range map[string]func(context.Context, Call) (any, error){
		"CrashLoop": func(context.Context, Call) (any, error) {
			return Answer{Failed: true, Reason: reason.CrashLoop, Msg: "Log: hunter2"}, nil
		},
		"Internal": func(context.Context, Call) (any, error) { return nil, errors.New("the server said hunter2") },
	} {
		for _, noLog := range []bool{true, false} {
			var out strings.Builder
			failed := Print(&out, Module{Run: run}.Execute(t.Context(), nil, Call{NoLog: noLog, Secrets: &redact.Secrets{}}))
			if got := out.String(); !failed || strings.Contains(got, "hunter2") == noLog || strings.Contains(got, `"msg":"`+want) != noLog {
				t.Errorf("no_log %t: %s", noLog, got)
			}
		}
	}
}
