apiVersion: v1
kind: Secret
metadata:
  name: {{ include "common.name" . }}-test
  annotations: {helm.sh/hook: test}
data:
  token: {{ randAlphaNum 24 | b64enc }}
