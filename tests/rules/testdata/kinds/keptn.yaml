- apiVersion: metrics.keptn.sh/v1
  kinds: [KeptnMetric]
  ready: {status: {value: '0.25'}}
  states:
    - {name: not fetched, patch: {status: {value: ''}}, want: 'waiting:NotReady', says: no value}
    - {name: a range, patch: {status: {value: null, intervalResults: [{value: '0.25'}]}}, want: ready}
    - {name: a bad query, patch: {status: {errMsg: no such series}}, want: 'waiting:Degraded', says: no such series}
