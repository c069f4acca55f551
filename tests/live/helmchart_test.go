package live_test

import (
	"encoding/base64"
	"strconv"
	"testing"

	"settled.k8s/tests/kit"
)

func helmChart(t *testing.T, name, version, values string) string {
	t.Helper()
	content := base64.StdEncoding.EncodeToString([]byte(read(t, chart(t, name, version))))
	return "apiVersion: helm.cattle.io/v1\nkind: HelmChart\nmetadata: {name: " + name + "}\n" +
		"spec: {chartContent: " + content + ", valuesContent: " + strconv.Quote(values) + "}"
}

func TestHelmChart(t *testing.T) {
	t.Parallel()
	needOwnNode(t)
	s := shop{newSpace(t), helm3}
	s.apply(helmChart(t, "shop", "1.0.0", "image: "+kit.Image(1)))
	s.state(args{"source": "helmchart"}, "ready", "revision 1")

	s.apply(
		"apiVersion: helm.cattle.io/v1\nkind: HelmChartConfig\nmetadata: {name: shop}\nspec: {valuesContent: 'image: " + kit.Image(2) + "'}",
	)
	s.rollout(args{"name": "helmchart/shop"}, "ready", "revision 2")
	if !s.runs(2) {
		t.Error("ready before the HelmChartConfig was applied")
	}
	newer := helmChart(t, "shop", "2.0.0", "image: "+kit.Image(1))
	s.apply(newer)
	s.rollout(args{"definition": newer}, "ready", "revision 3 (shop-2.0.0)")

	s.apply(helmChart(t, "broken", "1.0.0", ""))
	result := s.answer(
		s.start("helm_release_state", args{"source": "helmchart", "name": "broken"}), "CrashLoop",
		"job/helm-install-broken", "an image is required",
	)
	if result.Phase != "failed" {
		t.Errorf("the phase is %s", result.Phase)
	}
}
