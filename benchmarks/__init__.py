"""Speed and accuracy of sqlnb beside its peers: `python -m benchmarks.speed` and `python -m benchmarks.accuracy`."""
