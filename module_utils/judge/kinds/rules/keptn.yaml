- apiVersion: metrics.keptn.sh/v1
  kind: KeptnMetric
  source: keptn/lifecycle-toolkit metrics-operator/controllers/metrics/controller.go
  description: Its query has given a value, and no error
  owned: false
  degraded: status.errMsg != ''
  current: status.?value.orValue('') != '' || status.?intervalResults.orValue([]).exists(r, r.value != '')
  message: "verdict == 'degraded' ? status.errMsg : 'its query has given no value yet'"
