# Servers for the tests:
#   docker compose -f docker/compose.yaml up --wait
#   DOWNFRAME_TEST_POSTGRES=postgresql://downframe:downframe@127.0.0.1:54320/downframe ./dev test
#   DOWNFRAME_TEST_TRINO=trino://downframe@127.0.0.1:58080/iceberg/downframe ./dev test --all
name: downframe

services:
  # DOWNFRAME_TEST_MARIADB=mariadb://root:downframe@127.0.0.1:53306/downframe
  mariadb:
    image: mariadb:10.11
    environment:
      MARIADB_ROOT_PASSWORD: downframe
      MARIADB_DATABASE: downframe
    ports:
      - 127.0.0.1:53306:3306
    healthcheck:
      test: [CMD, healthcheck.sh, --connect, --innodb_initialized]
      interval: 1s
      retries: 120

  # DOWNFRAME_TEST_MYSQL=mysql://root:downframe@127.0.0.1:53307/downframe
  mysql:
    image: mysql:9
    environment:
      MYSQL_ROOT_PASSWORD: downframe
      MYSQL_DATABASE: downframe
    ports:
      - 127.0.0.1:53307:3306
    healthcheck:
      test: [CMD, mysqladmin, ping, -h, 127.0.0.1]
      interval: 1s
      retries: 120

  postgres:
    image: postgres:15-bookworm
    command: [postgres, -c, fsync=off]
    environment:
      POSTGRES_USER: downframe
      POSTGRES_PASSWORD: downframe
      # A linguistic collation shows faults that the C locale hides.
      POSTGRES_INITDB_ARGS: -E UTF8 --locale=C.UTF-8 --locale-provider=icu --icu-locale=en-US
    ports:
      - 127.0.0.1:54320:5432
    tmpfs:
      - /var/lib/postgresql/data
    healthcheck:
      # Over TCP, as the image's first server, which only sets up the data, listens on a socket alone.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, downframe]
      interval: 1s
      retries: 60

  # One node, where ./dev starts two.
  trino:
    image: trinodb/trino:434
    environment:
      ICEBERG_FOLDER: /tmp/iceberg
    volumes:
      - ./trino/catalog:/etc/trino/catalog:ro
    ports:
      - 127.0.0.1:58080:8080
