---
greeting: hello
config:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: config, labels: {part: config}}
  data: {mode: "{{ mode | default('first') }}"}
service:
  apiVersion: v1
  kind: Service
  metadata: {name: web}
  spec: {clusterIP: None, selector: {app: "{{ selected | default('web') }}"}}
web:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: "{{ app | default('web') }}"}
  spec:
    selector: {matchLabels: {app: "{{ app | default('web') }}"}}
    template:
      metadata: {labels: {app: "{{ app | default('web') }}"}}
      spec:
        terminationGracePeriodSeconds: 0
        containers:
          - name: app
            image: "{{ image | default(test_image) }}"
            command: [httpd, -f, -p, "8080"]
            envFrom: [{configMapRef: {name: config, optional: true}}]
            readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}
