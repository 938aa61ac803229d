apiVersion: v1
kind: ConfigMap
metadata: {name: files}
data:
  indented.yaml: |
    server:
      port: 80
       host: web #! embedded-file
  repeated.yml: |
    ---
    a: 1
    ---
    a: 1
    a: 2 #! embedded-file
  comma.json: '{"a": [1, 2,]}' #! embedded-file
  repeated.json: '{"a": {"b": 1, "b": 2}}' #! embedded-file
  tagged.yaml: |
    %YAML 1.2
    ---
    password: !secret password
    ? [a, b]
    : .inf
  template.yaml: |
    {{ range .Hosts }}
    - host: {{ . }}
    {{ end }}
  commented.json: |
    // The program takes comments.
    {"a": 1,}
  lines.json: |
    {"a": 1}
    {"a": 2}
  empty.json: ""
  other.txt: "{"
---
apiVersion: v1
kind: Pod
metadata: {name: images}
spec:
  securityContext: {runAsNonRoot: true}
  initContainers:
    - {name: root, image: a, securityContext: {runAsUser: 0}} #! root-under-non-root
    - {name: allowed, image: a, securityContext: {runAsUser: 0, runAsNonRoot: false}}
  containers:
    - {name: a, image: "https://example.com/web:1"} #! invalid-image
    - {name: b, image: "example.com/web: 1"} #! invalid-image
    - {name: c, image: "example.com/web:"} #! invalid-image
    - {name: d, image: "example.com/Shop/web"} #! invalid-image
    - {name: e, image: "localhost:5000/web:V1"}
    - {name: f, image: "ko://example.com/cmd/web"}
    - {name: g, image: "gcr.io/PROJECT_ID/web:<tag>"}
    - name: h
      image: a
      env:
        - {name: URL, value: "http://$(HOST)"} #! variable-order
        - {name: ESCAPED, value: "$$(HOST) $(date)"}
        - {name: HOST, value: db}
        - {name: LATER, value: "http://$(HOST)"}
