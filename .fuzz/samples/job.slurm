#!/bin/bash
#SBATCH --export=ALL,TF_CPP_MIN_LOG_LEVEL=2
N=${SLURM_CPUS_PER_TASK:-$(nproc)}
export TF_NUM_INTRAOP_THREADS=$((N / 2)) XLA_FLAGS="$XLA_FLAGS --xla_dump_to=$HOME"
if [ -n "$GPU" ]; then export TF_FORCE_GPU_ALLOW_GROWTH=true; fi
cat > start.sh <<EOF
docker run -e OMP_NUM_THREADS=1 tensorflow/serving --tensorflow_inter_op_parallelism=2
EOF
bash -c 'tensorflow_model_server --per_process_gpu_memory_fraction=0.5'
