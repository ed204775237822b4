"""What the terminal benchmark runs on: workloads, an outer terminal and the multiplexers."""
