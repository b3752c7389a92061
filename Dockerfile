# ONNX Runtime has no build for Python 3.15 yet.
FROM python:3.14-slim AS build
RUN pip install --no-cache-dir uv==0.14.1
WORKDIR /source
ENV UV_PROJECT_ENVIRONMENT=/opt/footfall UV_PYTHON_DOWNLOADS=never UV_NO_CACHE=1
# The libraries come first, so that a change to footfall does not fetch them again.
COPY pyproject.toml uv.lock ./
RUN uv sync --locked --no-dev --extra mqtt --no-install-project
COPY README.md LICENSE ./
COPY src ./src
RUN uv sync --locked --no-dev --extra mqtt --no-editable

FROM python:3.14-slim
COPY --from=build /opt/footfall /opt/footfall
# Any user may write to /cache, so that `--user` can name whoever owns the files in /data.
RUN useradd --uid 1000 --no-create-home --home-dir /cache footfall \
    && install -d -m 1777 /cache \
    && install -d -o 1000 -g 1000 /data
# Kernels are compiled for the processor that runs them, on first use, and kept in /cache.
ENV PATH=/opt/footfall/bin:$PATH HOME=/cache XDG_CACHE_HOME=/cache NUMBA_CACHE_DIR=/cache/kernels
USER 1000:1000
WORKDIR /data
ENTRYPOINT ["footfall"]
CMD ["--help"]
