# TF Serving, with a session that fits whichever container it starts in.
# From the repository's root: docker build -f examples/kubernetes/Dockerfile -t ranker-serving:1 .

# Its C library is no newer than that of the image below.
FROM rust:1.95-bullseye AS build
COPY . /source
RUN cargo install --locked --path /source --root /usr/local

FROM tensorflow/serving:2.18.0
COPY --from=build /usr/local/bin/tfsession /usr/local/bin/
# The image's own entry point turns MODEL_NAME into flags, and passes the others on.
ENTRYPOINT ["tfsession", "exec", "/config/serving.tfsession", "--serving", "--verbose", "--", "/usr/bin/tf_serving_entrypoint.sh"]
