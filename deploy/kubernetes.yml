# Set the image and Kafka's address, then: kubectl apply -f deploy/kubernetes.yml
# Logins go in a Secret named pds-stream, as PDS_KAFKA_USERNAME and PDS_KAFKA_PASSWORD.
apiVersion: v1
kind: ConfigMap
metadata:
  name: pds-stream
data:
  PDS_KAFKA_BOOTSTRAP: kafka:9092
  PDS_KAFKA_PREFIX: pds
  PDS_DAEMON_LOG_FORMAT: json
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pds-stream
spec:
  replicas: 2
  selector:
    matchLabels: {app: pds-stream}
  template:
    metadata:
      labels: {app: pds-stream}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9464"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false  # A service named pds-kafka would inject PDS_KAFKA_ variables.
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: pds-stream:0.1.0
          args: [run, --metrics-host, 0.0.0.0, --metrics-port, "9464"]
          envFrom:
            - configMapRef: {name: pds-stream}
            - secretRef: {name: pds-stream, optional: true}
          ports:
            - {name: metrics, containerPort: 9464}
          readinessProbe:
            httpGet: {path: /health, port: metrics}
          # Half an hour: long enough for the worker itself to reject an event that hangs.
          livenessProbe:
            httpGet: {path: /health, port: metrics}
            periodSeconds: 30
            failureThreshold: 60
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {memory: 3Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
      volumes:
        - {name: scratch, emptyDir: {}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: pds-stream
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: pds-stream}
