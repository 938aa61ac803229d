apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "common.name" . }}
data:
  greeting: {{ tpl .Values.greeting . | quote }}
  cache: {{ .Values.cacheHost | default "none" }}
  {{- (.Files.Glob "files/*").AsConfig | nindent 2 }}
