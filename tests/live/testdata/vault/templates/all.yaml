{{- define "pod" }}
terminationGracePeriodSeconds: 0
containers:
  - name: app
    image: {{ .root.Values.image | quote }}
    command: [sh, -c, {{ .script | quote }}]
    readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}
    envFrom:
      - secretRef: {name: own, optional: true}
      - secretRef: {name: hooked, optional: true}
    env:
      - {name: V_USER, value: {{ .root.Values.password | quote }}}
      - {name: V_DEFAULTS, value: {{ toJson .root.Values.defaults | quote }}}
{{- end }}
apiVersion: v1
kind: Secret
metadata: {name: own}
data: {V_DATA: {{ b64enc "CANARY-data" }}}
stringData: {V_STRING: CANARY-string}
---
apiVersion: v1
kind: Secret
metadata:
  name: hooked
  annotations: {helm.sh/hook: "pre-install,pre-upgrade", helm.sh/hook-weight: "-1"}
stringData: {V_HOOK: CANARY-hook}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  selector:
    matchLabels: {app: app}
  template:
    metadata:
      labels: {app: app}
    spec: {{- include "pod" (dict "root" . "script" .Values.script) | nindent 6 }}
{{- if .Values.job }}
---
apiVersion: batch/v1
kind: Job
metadata: {name: seed}
spec:
  template:
    spec:
      restartPolicy: Never
      {{- include "pod" (dict "root" . "script" "true") | nindent 6 }}
{{- end }}
{{- if .Values.hookScript }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations: {helm.sh/hook: pre-upgrade}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      {{- include "pod" (dict "root" . "script" .Values.hookScript) | nindent 6 }}
{{- end }}
