"""What the tests and the benchmarks are given to work on. Each module is named for what it makes."""
