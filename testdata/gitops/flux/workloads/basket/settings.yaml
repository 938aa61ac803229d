apiVersion: v1
kind: ConfigMap
metadata:
  name: forms
data:
  ${APP}.conf: |
    region = ${ZONE%%.*}
    domain = ${ZONE#*.}
    slug = ${ZONE//./-} ${APP^} ${APP:1:3} ${#APP} ${MISSING:-${APP^^}}
    home = $${HOME} $HOME $$
  quoted: "*.${ZONE}"
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: script
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
data:
  start.sh: echo "${arguments[@]}" ${APP}
