apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels: {app: {{ .Release.Name }}}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}}
      annotations: {version: {{ .Chart.Version | quote }}}
    spec:
      terminationGracePeriodSeconds: 0
      containers:
        - name: app
          image: {{ required "an image is required" .Values.image | quote }}
          command: [sh, -c, {{ .Values.script | quote }}]
          env:
            - {name: PASSWORD, value: {{ .Values.password | quote }}}
            {{- if .Values.extra }}
            - {name: EXTRA, value: "yes"}
            {{- end }}
          readinessProbe:
            tcpSocket: {port: 8080}
            periodSeconds: 1
{{- if .Values.extra }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: extra
{{- end }}
{{- if .Values.setting }}
---
apiVersion: management.cattle.io/v3
kind: Setting
metadata:
  name: {{ .Values.setting }}
value: v{{ .Chart.Version }}
{{- end }}
{{- if .Values.hook }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations:
    helm.sh/hook: {{ .Values.hook }}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 0
      containers:
        - name: migrate
          image: {{ .Values.image | quote }}
          command: [sh, -c, {{ .Values.hookScript | quote }}]
{{- end }}
