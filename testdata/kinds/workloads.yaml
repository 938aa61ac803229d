# Workloads at the edge of what a 1.34 server takes.
# Each mark names the one finding of its document. A document without one is valid.
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: case-97}
spec: {selector: {matchLabels: {app: b}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: app}]}}} #! selector-mismatch
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: case-98}
spec: {selector: {matchLabels: {app: a, tier: b}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: app}]}}} #! selector-mismatch
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: case-99}
spec: {selector: {matchExpressions: [{key: app, operator: DoesNotExist}]}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: app}]}}} #! selector-mismatch
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: case-100}
spec: {selector: {}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: app}]}}} #! required-field
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: case-101}
spec: {selector: {matchLabels: {app: a b}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: app}]}}} #! invalid-label
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: case-102}
spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: app}], restartPolicy: Never}}} #! restart-policy
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: case-103}
spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: app}], activeDeadlineSeconds: 5}}} #! forbidden-field
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: case-104}
spec: {selector: {matchLabels: {app: a}}, minReadySeconds: 600, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: app}]}}} #! out-of-range
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: case-105}
spec: {selector: {matchLabels: {app: a}}, strategy: {rollingUpdate: {maxSurge: 0%, maxUnavailable: 0}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: app}]}}} #! conflicting-fields
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: case-106}
spec: {selector: {matchLabels: {app: a}}, strategy: {rollingUpdate: {maxSurge: 200%, maxUnavailable: 0}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: app}]}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: case-107}
spec: {selector: {matchLabels: {app: a}}, strategy: {type: Recreate, rollingUpdate: {}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: app}]}}} #! forbidden-field
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: case-108}
spec: {selector: {matchLabels: {app: a}}, updateStrategy: {rollingUpdate: {maxSurge: 1}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: app}]}}} #! conflicting-fields
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: case-109}
spec: {selector: {matchLabels: {app: a}}, updateStrategy: {type: OnDelete, rollingUpdate: {maxSurge: 1}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: app}]}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: case-110}
spec: {selector: {matchLabels: {app: a}}, volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}], template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: app, volumeMounts: [{name: data, mountPath: /data}]}]}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: case-111}
spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: app, volumeMounts: [{name: data, mountPath: /data}]}]}}} #! undefined-reference
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: case-112}
spec: {selector: {matchLabels: {app: a}}, volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}], template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: app, volumeMounts: [{name: data, mountPath: /data}]}], volumes: [{name: data, persistentVolumeClaim: {claimName: ""}}]}}} #! required-field
---
apiVersion: batch/v1
kind: Job
metadata: {name: case-113}
spec: {template: {spec: {containers: [{name: a, image: app}]}}} #! restart-policy
---
apiVersion: batch/v1
kind: Job
metadata: {name: case-114}
spec: {podFailurePolicy: {rules: []}, template: {spec: {containers: [{name: a, image: app}], restartPolicy: OnFailure}}} #! restart-policy
---
apiVersion: batch/v1
kind: Job
metadata: {name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa} #! invalid-name
spec: {template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb}
spec: {manualSelector: true, selector: {}, template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: a.b} #! invalid-name
spec: {completionMode: Indexed, template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: case-118}
spec: {completionMode: Indexed, parallelism: 2, template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}} #! required-field
---
apiVersion: batch/v1
kind: Job
metadata: {name: case-119}
spec: {completionMode: Indexed, template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: case-120}
spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: app}], restartPolicy: Never}}} #! selector-mismatch
---
apiVersion: batch/v1
kind: Job
metadata: {name: case-121}
spec: {template: {metadata: {labels: {controller-uid: a}}, spec: {containers: [{name: a, image: app}], restartPolicy: Never}}} #! selector-mismatch
---
apiVersion: batch/v1
kind: Job
metadata: {name: case-122}
spec: {template: {metadata: {labels: {job-name: other}}, spec: {containers: [{name: a, image: app}], restartPolicy: Never}}} #! selector-mismatch
---
apiVersion: batch/v1
kind: Job
metadata: {name: own}
spec: {selector: {matchLabels: {job-name: own}}, template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: case-124}
spec: {selector: {matchExpressions: [{key: app, operator: DoesNotExist}]}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: app}], restartPolicy: Never}}} #! selector-mismatch
---
apiVersion: batch/v1
kind: Job
metadata: {name: case-125}
spec: {selector: {matchExpressions: [{key: app, operator: DoesNotExist}]}, template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: case-126}
spec: {completionMode: Indexed, completions: 100001, backoffLimitPerIndex: 1, template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}} #! required-field
---
apiVersion: batch/v1
kind: Job
metadata: {name: case-127}
spec: {completionMode: Indexed, completions: 100001, backoffLimitPerIndex: 1, maxFailedIndexes: 10001, template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}} #! out-of-range
---
apiVersion: batch/v1
kind: Job
metadata: {name: case-128}
spec: {completionMode: Indexed, completions: 3, backoffLimitPerIndex: 1, maxFailedIndexes: 4, template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}} #! out-of-range
---
apiVersion: batch/v1
kind: Job
metadata: {name: case-129}
spec: {completionMode: Indexed, completions: 5, successPolicy: {rules: [{succeededIndexes: "0-4"}]}, template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: case-130}
spec: {completionMode: Indexed, completions: 5, successPolicy: {rules: [{succeededIndexes: "0-5"}]}, template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}} #! invalid-value
---
apiVersion: batch/v1
kind: Job
metadata: {name: case-131}
spec: {completionMode: Indexed, completions: 5, successPolicy: {rules: [{succeededIndexes: "2,1"}]}, template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}} #! invalid-value
---
apiVersion: batch/v1
kind: Job
metadata: {name: case-132}
spec: {completionMode: Indexed, completions: 5, successPolicy: {rules: [{succeededIndexes: "1-1"}]}, template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}} #! invalid-value
---
apiVersion: batch/v1
kind: Job
metadata: {name: case-133}
spec: {completionMode: Indexed, completions: 5, successPolicy: {rules: [{succeededIndexes: "1-2-3"}]}, template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}} #! invalid-value
---
apiVersion: batch/v1
kind: Job
metadata: {name: case-134}
spec: {completionMode: Indexed, completions: 5, successPolicy: {rules: [{succeededIndexes: ""}]}, template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: case-135}
spec: {completionMode: Indexed, completions: 5, successPolicy: {rules: [{succeededIndexes: "1,3", succeededCount: 3}]}, template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}} #! out-of-range
---
apiVersion: batch/v1
kind: Job
metadata: {name: case-136}
spec: {podFailurePolicy: {rules: [{action: Count, onExitCodes: {operator: In, values: [2, 1]}}]}, template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}} #! invalid-value
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: case-137}
spec: {schedule: "0 0 * * 7", jobTemplate: {spec: {template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}}}} #! invalid-schedule
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: case-138}
spec: {schedule: "0 0 L * *", jobTemplate: {spec: {template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}}}} #! invalid-schedule
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: case-139}
spec: {schedule: "TZ=UTC 0 0 * * *", jobTemplate: {spec: {template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}}}} #! invalid-schedule
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: case-140}
spec: {schedule: "@every 90m", jobTemplate: {spec: {template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}}}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: case-141}
spec: {schedule: "@every 1d", jobTemplate: {spec: {template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}}}} #! invalid-schedule
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: case-142}
spec: {schedule: "*/90 1,,2 ? jan MON", jobTemplate: {spec: {template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}}}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: case-143}
spec: {schedule: "0 0 0 * * *", jobTemplate: {spec: {template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}}}} #! invalid-schedule
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: case-144}
spec: {schedule: " @daily", jobTemplate: {spec: {template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}}}} #! invalid-schedule
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: case-145}
spec: {schedule: "@daily", timeZone: Etc/GMT+1, jobTemplate: {spec: {template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}}}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: case-146}
spec: {schedule: "@daily", timeZone: UTC, jobTemplate: {spec: {template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}}}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: case-147}
spec: {schedule: "@daily", timeZone: Local, jobTemplate: {spec: {template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}}}} #! invalid-schedule
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: case-148}
spec: {schedule: "@daily", timeZone: Europe/Lisboa, jobTemplate: {spec: {template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}}}} #! invalid-schedule
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: case-149}
spec: {schedule: "@daily", timeZone: UTC+1, jobTemplate: {spec: {template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}}}} #! invalid-schedule
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa} #! invalid-name
spec: {schedule: "@daily", jobTemplate: {spec: {template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}}}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}
spec: {schedule: "@daily", jobTemplate: {spec: {template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}}}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: case-152}
spec: {schedule: "@daily", jobTemplate: {spec: {completionMode: Indexed, template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}}}} #! required-field
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: case-153}
spec: {schedule: "@daily", jobTemplate: {spec: {selector: {}, template: {spec: {containers: [{name: a, image: app}], restartPolicy: Never}}}}} #! forbidden-field
