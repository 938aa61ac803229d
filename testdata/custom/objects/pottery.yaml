apiVersion: pottery.example/v1
kind: Kiln
metadata:
  name: anagama
  namespace: default
  labels: {site: north}
spec:
  fuel: Wood
  shelves: 4
  low: 900
  high: 1300
  damper: 0.3
  note: rebuilt
  serial: A-1.2
  cool-down: 3 days
  port: 50%
  glazes: [ash, shino]
  zones:
  - {name: firebox, share: 60}
  - {name: firebox, side: back, share: 40}
  tags: {owner: guild, bricks: null}
status:
  shelves: 4
---
apiVersion: pottery.example/v1
kind: Kiln
metadata:
  generateName: test-
spec: {fuel: Gas, note: null, port: 8080, high: 700}
---
apiVersion: pottery.example/v1
kind: Studio
metadata:
  name: formats
formats:
  opened: "2019-04-01"
  fired: "2024-05-01T06:00:00Z"
  host: studio.example.com
  ip: 192.0.2.1
  routerIP: "2001:db8::1"
  cidr: 192.0.2.0/24
  path: https://studio.example.com/shop
  mail: shop@example.com
  mac: 00:00:5e:00:53:01
  id: 123e4567-e89b-12d3-a456-426614174000
  logo: cG90
  colour: "#a0522d"
  short: north
  own: anything
---
apiVersion: pottery.example/v1
kind: Studio
metadata:
  name: river
spec:
  ip: 10.1.2.3
  cidr: 10.1.0.0/16
  memory: 2Gi
  path: https://example.com/river
  namespace: shop
  clay: {dug: bank, river: true}
  wheels: [{size: 30}, {size: 35}]
  extra:
    free: {form: [1, two]}
    known: {count: 2}
  template:
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: recipe
      labels: {cone: ten}
      annotations: {example.com/note: matte}
    data: {silica: "25"}
---
apiVersion: pottery.example/v1
kind: Studio
metadata:
  name: town
spec:
  clay: {bought: porcelain}
