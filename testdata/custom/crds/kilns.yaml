apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kilns.pottery.example
spec:
  group: pottery.example
  scope: Namespaced
  names: {kind: Kiln, listKind: KilnList, plural: kilns, singular: kiln, shortNames: [kl], categories: [pottery]}
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
      scale: {specReplicasPath: .spec.shelves, statusReplicasPath: .status.shelves, labelSelectorPath: .status.selector}
    selectableFields:
    - jsonPath: .spec.fuel
    additionalPrinterColumns:
    - {name: Shelves, type: integer, format: int32, jsonPath: .spec.shelves}
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        x-kubernetes-validations:
        - rule: self.metadata.name != 'localhost'
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata:
            type: object
            properties:
              name: {type: string, maxLength: 40}
          status:
            type: object
            properties:
              shelves: {type: integer}
              selector: {type: string}
          spec:
            type: object
            required: [fuel]
            x-kubernetes-validations:
            - rule: self.low <= self.high
              messageExpression: "'low is above %d'.format([self.high])"
              fieldPath: .low
              reason: FieldValueInvalid
            - rule: self.fuel != 'Wood' || has(self.cool__dash__down)
              message: a wood kiln needs cool-down
            - rule: self.fuel == oldSelf.fuel
              message: fuel cannot change
            - rule: oldSelf.hasValue() || !has(self.shelves) || self.shelves < 50
              optionalOldSelf: true
            properties:
              fuel: {type: string, enum: [Gas, Wood, Electric]}
              shelves: {type: integer}
              low: {type: integer, default: 600, minimum: 0, exclusiveMinimum: true, multipleOf: 5}
              high: {type: integer, default: 1200, maximum: 1400}
              damper: {type: number, minimum: 0, maximum: 1, exclusiveMaximum: true, multipleOf: 0.1}
              note: {type: string, nullable: true, minLength: 2, maxLength: 20}
              serial: {type: string, pattern: '^[\w-.]{1,30}$'}
              cool-down:
                type: string
                format: duration
                x-kubernetes-validations:
                - rule: self >= duration('30m')
              port:
                x-kubernetes-int-or-string: true
                anyOf: [{type: integer}, {type: string}]
                x-kubernetes-validations:
                - rule: "type(self) == int ? self > 0 : self.endsWith('%')"
              glazes:
                type: array
                minItems: 1
                maxItems: 3
                x-kubernetes-list-type: set
                items: {type: string}
              zones:
                type: array
                maxItems: 8
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name, side]
                items:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string}
                    side: {type: string, default: front}
                    share: {type: integer, default: 0}
                x-kubernetes-validations:
                - rule: self.map(zone, zone.share).sum() <= 100
              tags:
                type: object
                maxProperties: 3
                additionalProperties: {type: string, default: none}
  - name: v1beta1
    served: true
    storage: false
    deprecated: true
    deprecationWarning: move to v1
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
