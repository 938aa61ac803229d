apiVersion: batch/v1
kind: Job
metadata: {name: render, namespace: batch}
spec:
  completionMode: Indexed
  completions: 10
  parallelism: 3
  backoffLimit: 20
  backoffLimitPerIndex: 1
  maxFailedIndexes: 4
  activeDeadlineSeconds: 7200
  ttlSecondsAfterFinished: 600
  suspend: false
  managedBy: example.com/queue
  podReplacementPolicy: Failed
  successPolicy:
    rules: [{succeededIndexes: "0,2-4", succeededCount: 2}, {succeededCount: 8}]
  podFailurePolicy:
    rules:
    - {action: FailIndex, onExitCodes: {containerName: render, operator: In, values: [3, 42]}}
    - {action: FailJob, onExitCodes: {operator: NotIn, values: [0, 1]}}
    - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
  template:
    metadata: {labels: {app: render}}
    spec:
      restartPolicy: Never
      activeDeadlineSeconds: 900
      containers: [{name: render, image: "registry.example.com/render:1"}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: adopted, namespace: batch}
spec:
  manualSelector: true
  completionMode: NonIndexed
  podReplacementPolicy: TerminatingOrFailed
  selector: {matchLabels: {run: adopted}}
  template:
    metadata: {labels: {run: adopted}}
    spec: {restartPolicy: OnFailure, containers: [{name: run, image: "registry.example.com/run:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: labelled, namespace: batch}
spec:
  template:
    metadata: {labels: {job-name: labelled, batch.kubernetes.io/job-name: labelled}}
    spec: {restartPolicy: Never, containers: [{name: run, image: "registry.example.com/run:1"}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly-report, namespace: batch}
spec:
  schedule: "30 2 * * MON-FRI"
  timeZone: Europe/Lisbon
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 600
  successfulJobsHistoryLimit: 3
  failedJobsHistoryLimit: 1
  suspend: false
  jobTemplate:
    metadata: {name: report, labels: {app: report}, annotations: {example.com/owner: finance}}
    spec:
      backoffLimit: 2
      manualSelector: false
      template:
        metadata: {labels: {app: report}}
        spec: {restartPolicy: OnFailure, containers: [{name: report, image: "registry.example.com/report:1"}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: shards, namespace: batch}
spec:
  schedule: "*/15 0-6,22 1 jan-jun ?"
  jobTemplate:
    spec:
      completionMode: Indexed
      completions: 4
      parallelism: 2
      podFailurePolicy: {rules: [{action: Count, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}
      template:
        spec: {restartPolicy: Never, containers: [{name: shard, image: "registry.example.com/shard:1"}]}
