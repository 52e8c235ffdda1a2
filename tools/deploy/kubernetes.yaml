# Three replicas, for a Selenium Grid and a Redis that already run. Push the image, name it below, and then:
#   kubectl create secret generic browserflow --from-literal=token=… --from-literal=grid-url=… --from-literal=redis-url=…
#   kubectl apply -f tools/deploy/kubernetes.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: browserflow
spec:
  replicas: 3
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app.kubernetes.io/name: browserflow }
  template:
    metadata:
      labels: { app.kubernetes.io/name: browserflow }
    spec:
      automountServiceAccountToken: false
      # Otherwise the Service below would set BROWSERFLOW_PORT to a URL.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: browserflow }
      containers:
        - name: browserflow
          image: registry.example.com/browserflow:0.1.0
          ports:
            - { name: http, containerPort: 8000 }
          env:
            - name: POD_IP
              valueFrom:
                fieldRef: { fieldPath: status.podIP }
            # On an IPv6 cluster: http://[$(POD_IP)]:8000
            - { name: BROWSERFLOW_ADVERTISE_URL, value: 'http://$(POD_IP):8000' }
            - { name: BROWSERFLOW_PUBLIC_BASE_URL, value: 'https://browserflow.example.com' }
            - { name: BROWSERFLOW_ALLOWED_HOSTS, value: browserflow }
            - { name: BROWSERFLOW_LOG_FORMAT, value: json }
            - name: BROWSERFLOW_AUTH_TOKEN
              valueFrom:
                secretKeyRef: { name: browserflow, key: token }
            - name: BROWSERFLOW_GRID_URL
              valueFrom:
                secretKeyRef: { name: browserflow, key: grid-url }
            - name: BROWSERFLOW_REDIS_URL
              valueFrom:
                secretKeyRef: { name: browserflow, key: redis-url }
          startupProbe:
            httpGet: { path: /started, port: http }
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /ready, port: http }
            periodSeconds: 2
            timeoutSeconds: 3
          livenessProbe:
            httpGet: { path: /health, port: http }
            timeoutSeconds: 3
          lifecycle:
            # The load balancer needs a moment to stop sending calls here.
            preStop:
              sleep: { seconds: 5 }
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: data
          persistentVolumeClaim: { claimName: browserflow }
        - name: tmp
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: browserflow
spec:
  selector: { app.kubernetes.io/name: browserflow }
  ports:
    - { name: http, port: 8000, targetPort: http }
---
# Its storage class must support file locks, as NFS 4 and CephFS do.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: browserflow
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: { storage: 50Gi }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: browserflow
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: browserflow }
