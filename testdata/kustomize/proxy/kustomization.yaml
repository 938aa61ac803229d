kind: Component
patches:
- target: {kind: Deployment, labelSelector: app in (shop)}
  patch: |-
    - op: add
      path: /spec/template/spec/containers/-
      value: {name: proxy, image: proxy}
