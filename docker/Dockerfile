# From the project's root: docker build -f docker/Dockerfile -t downframe .

FROM debian:12-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends dpkg-dev file
WORKDIR /source
COPY . .
RUN ./dev build && cpack --config build/CPackConfig.cmake -G DEB -B /packages

FROM debian:12-slim
RUN --mount=type=bind,from=build,source=/packages,target=/packages \
    apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates odbc-mariadb libsqliteodbc /packages/downframe_*.deb \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 downframe \
    && install -d -o downframe /work
USER 1000
WORKDIR /work
ENTRYPOINT ["downframe"]
CMD ["--help"]
