module job {
  requires dev.cleat;
  requires dev.cleat.kernels;

  opens job;
}
