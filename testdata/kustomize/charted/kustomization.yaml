namespace: shop
namePrefix: a-
helmCharts:
- name: cache
  releaseName: fast
  valuesInline: {port: 6380}
