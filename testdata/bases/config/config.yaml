apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: config}
immutable: true
data: {log.level: info, .hidden: "", APP_MODE: live}
binaryData: {logo.png: aGVsbG8=}
---
apiVersion: v1
kind: Secret
metadata: {name: plain, namespace: config}
type: Opaque
immutable: false
data: {token: ZXhhbXBsZQ==}
stringData: {note.txt: example}
---
apiVersion: v1
kind: Secret
metadata: {name: certificate, namespace: config}
type: kubernetes.io/tls
data: {tls.crt: ZXhhbXBsZQ==}
stringData: {tls.key: example}
---
apiVersion: v1
kind: Secret
metadata: {name: registry-login, namespace: config}
type: kubernetes.io/dockerconfigjson
data: {.dockerconfigjson: eyJhdXRocyI6e319}
---
apiVersion: v1
kind: Secret
metadata: {name: old-registry-login, namespace: config}
type: kubernetes.io/dockercfg
stringData: {.dockercfg: "{}"}
---
apiVersion: v1
kind: Secret
metadata: {name: login, namespace: config}
type: kubernetes.io/basic-auth
stringData: {username: example}
---
apiVersion: v1
kind: Secret
metadata: {name: deploy-key, namespace: config}
type: kubernetes.io/ssh-auth
data: {ssh-privatekey: ZXhhbXBsZQ==}
---
apiVersion: v1
kind: Secret
metadata: {name: builder-token, namespace: config, annotations: {kubernetes.io/service-account.name: builder}}
type: kubernetes.io/service-account-token
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: builder, namespace: config}
automountServiceAccountToken: false
imagePullSecrets: [{name: registry-login}]
secrets: [{name: builder-token, namespace: config, kind: Secret, apiVersion: v1}]
