# This has not been built or run. Its context is the folder that `npm run release:pack` writes:
#   docker build --file packages/server/deploy/Dockerfile --tag tensorport release
#   docker run --publish 8000:8000 --env TENSORPORT_API_KEY --volume models:/cache tensorport MODEL

# The addons need a glibc as new as that of the machine that packed them.
FROM node:22-trixie-slim
WORKDIR /app

SHELL ["/bin/bash", "-c"]
RUN --mount=type=bind,target=/release \
  echo '{}' > package.json \
  && npm install --ignore-scripts \
    /release/tensorport{,-cli,-core,-cpu,-graph,-hub,-llm,-onnx,-server,-tasks,-weights-mmap}-[0-9]*.tgz \
  && npm cache clean --force \
  && install --directory --owner=node --group=node /cache

ENV HF_HOME=/cache NODE_ENV=production
VOLUME /cache
# The user `node`, as a number that Kubernetes can check.
USER 1000:1000
EXPOSE 8000

# No shell and no npm stand before it, so SIGTERM reaches the server.
ENTRYPOINT ["/app/node_modules/.bin/tensorport", "serve", "--host", "0.0.0.0"]
