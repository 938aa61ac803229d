tags: {fast: true}
resources: {limits: null}
env: [{name: LEVEL, value: debug}]
ingress: {enabled: true, host: shop.example.com}
