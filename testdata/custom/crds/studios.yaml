apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: studios.pottery.example
spec:
  group: pottery.example
  scope: Cluster
  names: {kind: Studio, plural: studios}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        anyOf:
        - required: [spec]
        - properties:
            formats: {minProperties: 1}
        properties:
          formats:
            type: object
            properties:
              opened: {type: string, format: date}
              fired: {type: string, format: date-time}
              host: {type: string, format: hostname}
              ip: {type: string, format: ipv4}
              routerIP: {type: string, format: ipv6}
              cidr: {type: string, format: cidr}
              path: {type: string, format: uri}
              mail: {type: string, format: email}
              mac: {type: string, format: mac}
              id: {type: string, format: uuid}
              logo: {type: string, format: byte}
              colour: {type: string, format: hexcolor}
              short: {type: string, format: k8s-short-name}
              own: {type: string, format: glaze-recipe}
          spec:
            type: object
            x-kubernetes-validations:
            - rule: "!has(self.ip) || cidr(self.cidr).containsIP(self.ip)"
            - rule: "!self.?memory.hasValue() || quantity(self.memory).isLessThan(quantity('1Ti'))"
            - rule: "!has(self.path) || isURL(self.path) && url(self.path).getScheme() != 'http'"
            - rule: "!has(self.__namespace__) || !format.dns1123Label().validate(self.__namespace__).hasValue()"
            properties:
              ip: {type: string, maxLength: 64}
              cidr: {type: string, maxLength: 64, default: 10.0.0.0/8}
              memory: {type: string, maxLength: 20}
              path: {type: string, maxLength: 100}
              namespace: {type: string, maxLength: 300}
              clay:
                type: object
                oneOf: [{required: [bought]}, {required: [dug]}]
                not: {required: [bought, river]}
                allOf:
                - properties:
                    dug: {minLength: 3}
                properties:
                  bought: {type: string}
                  dug: {type: string}
                  river: {type: boolean}
              wheels:
                type: array
                x-kubernetes-list-type: set
                items:
                  type: object
                  x-kubernetes-map-type: atomic
                  properties:
                    size: {type: integer}
              extra:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  known:
                    type: object
                    properties:
                      count: {type: integer}
              template:
                type: object
                x-kubernetes-embedded-resource: true
                x-kubernetes-preserve-unknown-fields: true
