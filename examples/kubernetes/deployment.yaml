# It expects a volume claim called `models`, with a SavedModel in ranker/1.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ranker
spec:
  replicas: 2
  selector:
    matchLabels: { app: ranker }
  template:
    metadata:
      labels: { app: ranker }
    spec:
      containers:
        - name: serving
          image: ranker-serving:1
          # `args` go to the server. A `command` would replace the entry point, and lose the profile.
          args: [--enable_batching]
          env:
            - { name: MODEL_NAME, value: ranker }
          ports:
            - { name: grpc, containerPort: 8500 }
            - { name: rest, containerPort: 8501 }
          readinessProbe:
            httpGet: { path: /v1/models/ranker, port: rest }
          # `cpu.count` reads the limit. With a request alone, it would count the node's CPUs.
          resources:
            limits: { cpu: "4", memory: 8Gi }
          securityContext:
            runAsNonRoot: true
            runAsUser: 65534
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
          volumeMounts:
            - { name: session, mountPath: /config, readOnly: true }
            - { name: models, mountPath: /models, readOnly: true }
      volumes:
        - name: session
          configMap: { name: ranker-session }
        - name: models
          persistentVolumeClaim: { claimName: models, readOnly: true }
---
apiVersion: v1
kind: Service
metadata:
  name: ranker
spec:
  selector: { app: ranker }
  ports:
    - { name: grpc, port: 8500 }
    - { name: rest, port: 8501 }
