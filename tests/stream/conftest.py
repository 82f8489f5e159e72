from tests.broker import broker, kafka, workers

__all__ = ["broker", "kafka", "workers"]
