apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: ${APP}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: ${CAPACITY:=1Gi}
