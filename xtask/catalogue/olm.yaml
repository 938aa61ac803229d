# The kinds of Operator Lifecycle Manager that people write, which no package has.
types:
  strings: {types: [array], items: string}
  maps: {types: [array], items: object}
  labels: {types: [object], values: string}
  OperatorGroup:
    types: [object]
    fields:
      spec:
        types: [object]
        fields:
          selector: {types: [object], fields: {matchExpressions: maps, matchLabels: labels}}
          serviceAccountName: string
          staticProvidedAPIs: boolean
          targetNamespaces: strings
          upgradeStrategy: {types: [string], choices: [Default, TechPreviewUnsafeFailForward]}
kinds:
- {apiVersion: operators.coreos.com/v1, kind: OperatorGroup, root: OperatorGroup}
- {apiVersion: operators.coreos.com/v1alpha2, kind: OperatorGroup, root: OperatorGroup}
- apiVersion: operators.coreos.com/v1alpha1
  kind: Subscription
  root:
    types: [object]
    required: [spec]
    fields:
      spec:
        types: [object]
        required: [name, source, sourceNamespace]
        fields:
          channel: string
          config:
            types: [object]
            fields:
              affinity: object
              annotations: labels
              env: maps
              envFrom: maps
              nodeSelector: labels
              resources: object
              selector: object
              tolerations: maps
              volumeMounts: maps
              volumes: maps
          installPlanApproval: string
          name: string
          source: string
          sourceNamespace: string
          startingCSV: string
- apiVersion: operators.coreos.com/v1alpha1
  kind: CatalogSource
  root:
    types: [object]
    required: [spec]
    fields:
      spec:
        types: [object]
        required: [sourceType]
        fields:
          address: string
          configMap: string
          description: string
          displayName: string
          grpcPodConfig: object
          icon: {types: [object], fields: {base64data: string, mediatype: string}}
          image: string
          priority: integer
          publisher: string
          runAsRoot: boolean
          secrets: strings
          sourceType: string
          updateStrategy: {types: [object], fields: {registryPoll: {types: [object], fields: {interval: string}}}}
