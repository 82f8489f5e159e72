"""Running on Kafka: inputs -> reading -> journal -> learning -> messages."""
