"""The race against Lightpanda: python -m benchmarks.race"""
