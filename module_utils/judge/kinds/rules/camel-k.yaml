# An Integration runs as one of a Deployment, a Knative Service and a CronJob. The conditions for the other two stay
# False. The operator leaves the phase Error by itself once the pods recover.
- apiVersion: camel.apache.org/v1
  kind: Integration
  source: apache/camel-k pkg/controller/integration/monitor.go
  description: Its phase is Running, and it is Ready
  degraded: status.phase == 'Error'
  current: status.phase == 'Running' && isTrue('Ready')
