# This has not been run. Push the Dockerfile's image, name it below, and then:
#   kubectl create secret generic tensorport --from-literal=api-key="$(openssl rand -hex 32)"
#   kubectl apply --filename kubernetes.yaml

apiVersion: apps/v1
kind: Deployment
metadata:
  name: tensorport
spec:
  replicas: 2
  selector:
    matchLabels: { app: tensorport }
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  template:
    metadata:
      labels: { app: tensorport }
    spec:
      automountServiceAccountToken: false
      # The Service's name would otherwise set variables that start with TENSORPORT_.
      enableServiceLinks: false
      # It must cover the shutdown's delay and then the longest reply.
      terminationGracePeriodSeconds: 120
      securityContext: { runAsNonRoot: true, fsGroup: 1000 }
      containers:
        - name: tensorport
          image: registry.example/tensorport:latest
          # Requests still come for some seconds after SIGTERM, until every node has dropped the pod.
          args: [Xenova/all-MiniLM-L6-v2, --shutdown-delay, "10"]
          env:
            - name: TENSORPORT_API_KEY
              valueFrom:
                secretKeyRef: { name: tensorport, key: api-key }
          ports:
            - { name: http, containerPort: 8000 }
          # The port opens once the models have downloaded and loaded. This allows ten minutes.
          startupProbe:
            httpGet: { path: /health, port: http }
            periodSeconds: 2
            failureThreshold: 300
          readinessProbe:
            httpGet: { path: /ready, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: { path: /health, port: http }
            timeoutSeconds: 5
          # The server starts one thread for each whole core of the limit.
          resources:
            requests: { cpu: "2", memory: 1Gi }
            limits: { cpu: "2", memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: cache, mountPath: /cache }
            - { name: tmp, mountPath: /tmp }
      volumes:
        # It outlives a restart of the container. With a claim in its place, new pods download nothing either.
        - { name: cache, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata:
  name: tensorport
spec:
  selector: { app: tensorport }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tensorport
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: tensorport }
