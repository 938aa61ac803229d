# Fields behind feature gates. While its gate is off, the server drops such a field unchecked.
apiVersion: v1
kind: Pod
metadata: {name: gated, namespace: pods}
spec:
  os: {name: linux}
  restartPolicy: Never
  hostnameOverride: worker.example.com
  containers:
  - name: app
    image: registry.example.com/app:1
    restartPolicy: Never
    restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [42, 43]}}]
    lifecycle: {stopSignal: SIGUSR1}
    volumeMounts: [{name: model, mountPath: /model}]
  volumes:
  - {name: scratch, emptyDir: {}}
  - {name: model, image: {reference: "registry.example.com/model:4", pullPolicy: Always}}
  - name: identity
    projected:
      sources:
      - clusterTrustBundle: {signerName: example.com/mesh, labelSelector: {matchLabels: {live: "true"}}, path: roots.pem, optional: true}
      - clusterTrustBundle: {name: public-roots, path: public.pem}
      - podCertificate: {signerName: example.com/mesh, keyType: ED25519, maxExpirationSeconds: 86400, keyPath: key.pem, certificateChainPath: chain.pem}
      - podCertificate: {signerName: example.com/mesh, keyType: RSA4096, credentialBundlePath: bundle.pem}
