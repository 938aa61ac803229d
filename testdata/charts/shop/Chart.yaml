apiVersion: v2
name: shop
version: 1.2.0
appVersion: "2.5"
dependencies:
- {name: common, version: 1.x.x}
- {name: cache, version: ~0.3, alias: sessions, condition: sessions.enabled, import-values: [address]}
- {name: cache, version: ~0.3, alias: pages, tags: [fast]}
