"""Real servers, browsers and terminals, for the tests and the benchmarks."""
