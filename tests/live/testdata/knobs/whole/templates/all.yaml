apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  stage: unrendered
  raw: "{{ .Values.raw }}"
  text: "{{ kindOf .Values.text }}"
  list: "{{ toJson .Values.list }}"
  note: "{{ .Values.note }}"
  second: "{{ .Values.second }}"
  third: "{{ .Values.third }}"
{{- if .Values.second }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: adopted
data:
  by: {{ .Release.Name }}
{{- end }}
---
# A hook that never ends.
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
spec:
  suspend: true
  template:
    spec:
      restartPolicy: Never
      containers: [{name: app, image: none}]
