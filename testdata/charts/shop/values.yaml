global: {team: sales}
tags: {fast: false}
image: {repository: registry.example.com/shop, tag: ""}
sessions: {enabled: true, port: 6380}
podAnnotations: {}
env: []
resources:
  limits: {memory: 256Mi}
greeting: "Hello from {{ .Release.Name }}"
ingress: {enabled: false, host: ""}
