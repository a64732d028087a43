# kubectl apply -k examples/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
# The map's name gets a hash of the profile, so a change to the profile rolls the pods.
configMapGenerator:
  - name: ranker-session
    files:
      - serving.tfsession
