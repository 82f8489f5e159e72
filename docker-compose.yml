# Kafka, the daemon and the console on one machine:
#   docker compose up --build
#   docker compose run --rm daemon feed haiyan --bootstrap kafka:19092
#   docker compose run --rm console token default --data /data   (to sign in on 127.0.0.1:8080)
# Ports are published on 127.0.0.1 alone, because this Kafka asks for no login.
name: pds-stream

x-pds-stream: &pds-stream
  build: {context: ., dockerfile: deploy/Dockerfile}
  init: true
  restart: unless-stopped
  depends_on:
    kafka: {condition: service_healthy}

services:
  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    # Any KAFKA_ variable discards the image's own configuration, so this is all of it.
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://0.0.0.0:9092,INSIDE://0.0.0.0:19092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INSIDE://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
      KAFKA_SHARE_COORDINATOR_STATE_TOPIC_REPLICATION_FACTOR: "1"
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]
      interval: 10s
      timeout: 20s
      retries: 12

  daemon:
    <<: *pds-stream
    command: [run, --bootstrap, "kafka:19092", --metrics-host, 0.0.0.0, --metrics-port, "9464"]
    ports: ["127.0.0.1:9464:9464"]
    stop_grace_period: 60s

  console:
    <<: *pds-stream
    command: [serve, --bootstrap, "kafka:19092", --host, 0.0.0.0, --port, "8080", --data, /data]
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["console:/data"]

volumes:
  kafka:
  console:
