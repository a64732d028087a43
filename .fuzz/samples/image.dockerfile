ARG THREADS=2
FROM tensorflow/serving AS base
ENV OMP_NUM_THREADS=$THREADS \
    TF_ENABLE_ONEDNN_OPTS="0"
FROM base
RUN echo 'serve --tensorflow_session_parallelism=${THREADS}' > /start
CMD ["--per_process_gpu_memory_fraction=0.5"]
