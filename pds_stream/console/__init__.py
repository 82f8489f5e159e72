"""The web console and the HTTP API, over an embedded log or over Kafka."""
