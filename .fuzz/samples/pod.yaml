kind: Pod
containers:
- image: {{ .Values.image }}
  args: [tritonserver, "--backend-config=tensorflow,allow-soft-placement=$(SOFT)"]
  {{- if .Values.small }}
  env:
  - {name: OMP_NUM_THREADS, value: &one "1"}
  - {name: KMP_BLOCKTIME, value: *one}
  {{- end }}
