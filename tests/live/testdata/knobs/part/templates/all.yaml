{{- if .Values.refuse }}{{ fail (printf "refused %s" (toJson .Values.refuse)) }}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-part
data:
  version: {{ .Chart.Version }}
  build: "{{ .Values.build }}"
