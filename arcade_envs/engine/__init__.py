"""Running a batch of any game: kernels, options, seeds, threads and clones."""
